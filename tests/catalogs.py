"""A small synthetic matching task: supplier lines, and the products that they name."""

import csv
import random

from tunewell.datasets.catalog import Catalog
from tunewell.datasets.example import Example

COLUMNS = ("sku", "name", "brand")


def generate_products(count, start=0):
    """Return catalog rows. A product depends only on its number, and its name has two words and a model code."""
    rows = []
    for number in range(start, start + count):
        rng = random.Random(number)
        words = ["".join(rng.choices("bcdfghjklmnpqrstvwxz", k=6)) for _ in range(2)]
        rows.append(
            (f"P{number}", f"{words[0]} {words[1]} QX{rng.randrange(10**4, 10**5)}", rng.choice(["Acme", "Bo"]))
        )
    return rows


def describe_product(product, rng):
    """Return a supplier's line for `product`, with another word order and punctuation."""
    first_word, second_word, code = product[1].split()
    return f"{code[:2]}-{code[2:]} {second_word.upper()} {first_word[:4]} lot {rng.randrange(100)}"


PRODUCTS = generate_products(200)
CATALOG = Catalog.from_rows(COLUMNS, PRODUCTS, 0, 1, "products.csv")
UNLISTED_PRODUCTS = generate_products(200, start=1000)


def generate_lines(count, seed=0):
    """Return examples of distinct products. Every fourth is of `UNLISTED_PRODUCTS`, and has no match."""
    rng = random.Random(seed)
    examples = []
    for index, number in enumerate(rng.sample(range(len(PRODUCTS)), count)):
        product = PRODUCTS[number] if index % 4 else UNLISTED_PRODUCTS[number]
        examples.append(Example(input=describe_product(product, rng), expected=product[0] if index % 4 else "none"))
    return examples


def write_rows(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_lines(path, examples):
    """Write `examples` as a user would, with an empty cell for no match."""
    rows = [(example.input, "" if example.expected == "none" else example.expected) for example in examples]
    return write_rows(path, ("input", "expected"), rows)
