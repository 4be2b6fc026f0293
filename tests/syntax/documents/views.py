def texts(document):
    return [" ".join(item.source.text.split()) for item in document.items]


def signs(document):
    """The line and column of every `=`."""
    return [
        item.source.place(offset)[1:]
        for item in document.items
        for offset, character in enumerate(item.source.text)
        if character == "="
    ]
