"""Files to formulas (`documents`), and formulas to trees (`notation`)."""
