import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def text():
    """Random sentences of nouns, with three phrases planted in them."""
    random = np.random.default_rng(0)
    words = "table river stone garden window paper horse cloud bread music letter island".split()  # noqa: SIM905
    sentences = [" ".join(random.choice(words, 4)) for _ in range(150)]
    sentences += ["solar panel", "solar panels", "wind turbine", "carbon dioxide gas", "they went"] * 4 + ["ice cream"]
    return ". ".join(sentences) + "."


@pytest.fixture
def counts():
    random = np.random.default_rng(0)
    joint = random.integers(1, 30, 200)
    return pl.DataFrame(
        {
            "term": [f"pair {k}" for k in range(200)],
            "label": np.where(joint + random.normal(0, 8, 200) > 24, random.choice(["name", "term"], 200), "none"),
            "f(ab)": joint,
            "f(a)": random.integers(30, 900, 200),
            "f(b)": random.integers(30, 900, 200),
            "N": 100_000,
        }
    )
