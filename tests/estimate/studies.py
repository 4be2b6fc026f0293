MODELS = {
    "truth": "Y ~ Bernoulli(0.4)\nP(R=1 | Y=1) = 0.8 - gamma\nP(R=1 | Y=0) = 0.8\nobserve Y if R = 1",
    "mcar": "Y ~ Bernoulli(p)\nR ~ Bernoulli(q)\nobserve Y if R = 1",
    "gap": "Y ~ Bernoulli(p)\nP(R=1 | Y=1) = q - d\nP(R=1 | Y=0) = q\nobserve Y if R = 1",
    "ignorable": "Y ~ Bernoulli(p)",
    "other": "Z ~ Bernoulli(p)\nY ~ any",
}
ENTRIES = {
    "generator": '"truth.model"',
    "target": '"P(Y=1)"',
    "n": "300",
    "replicates": "25",
    "seed": "1",
    "scenarios": "{ gamma = [0, 0.4] }",
    "candidates": '{ mcar = "mcar.model", gap = { model = "gap.model", at = { d = 0.4 } } }',
}


def write_study(folder, **changes):
    for name, text in MODELS.items():
        (folder / f"{name}.model").write_text(text)
    (folder / "s.toml").write_text("".join(f"{key} = {value}\n" for key, value in (ENTRIES | changes).items() if value))
    return folder / "s.toml"
