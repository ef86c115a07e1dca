"""Synthetic examples of the `fields` task type."""

import random

from tunewell.datasets.example import Example
from tunewell.tasks.field_extraction import FieldExtraction

INVOICE_FIELDS = FieldExtraction(fields=("supplier", "due", "total"))
SUPPLIERS = ("Harbour Timber Ltd", "Northfield Seed Company", "Oakley and Daughters", "Greenacre Pottery Works")


def create_invoice(supplier, due, total, shipping="4.50"):
    lines = [f"Invoice from {supplier}", f"Shipping {shipping}", f"Total £{total}", *([f"Due {due}"] if due else [])]
    return Example(input="\n".join(lines), expected=INVOICE_FIELDS.join_columns([supplier, due, total]))


def generate_invoices(count, seed=0):
    """Return invoices that have a second amount beside the total. Every third one has no due date."""
    rng = random.Random(seed)
    return [
        create_invoice(
            rng.choice(SUPPLIERS),
            f"{rng.randint(1, 28):02}/{rng.randint(1, 12):02}/2026" if index % 3 else "",
            f"{rng.randint(20, 900)}.{rng.randint(0, 99):02}",
            shipping=f"{rng.randint(1, 99)}.{rng.randint(0, 99):02}",
        )
        for index in range(count)
    ]
