"""Detection of columns in which every cell is personal data, whether or not a detector recognizes it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from tunewell.redaction.detection import Category, Detection, compute_term_key

_MAX_VALUE_WORDS = 12
_MIN_COVERED_FRACTION = 0.6
_MIN_DETECTED_FRACTION = 0.5
_MIN_DISTINCT_COUNT = 3
_IMPERSONAL_VALUES = frozenset({"", "yes", "no", "true", "false", "none", "unknown", "n a"})
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ROLES = (
    "customer|client|contact|employee|patient|user|member|student|agent|author|sender|recipient|owner|manager|guest"
    "|caller|applicant|assignee|requester|person|staff|cardholder|holder|tenant|parent|buyer|reviewer"
)
_HEADING_PATTERNS = {
    Category.EMAIL: r"(?:\w+ )?e ?mail(?: address)?",
    Category.PHONE: r"(?:\w+ )?(?:phone|telephone|tel|mobile|fax|telefon|telefono)(?: number| no)?",
    Category.IBAN: r"(?:\w+ )?iban",
    Category.CARD: r"(?:credit|debit) card|(?:\w+ )?card (?:number|no)",
    Category.USERNAME: r"user ?name|login|handle",
    Category.OTHER: (
        r"(?:\w+ )?(?:dob|date of birth|birth ?(?:date|day)|ip address|password|sort code|cvv|cvc|ssn)"
        r"|latitude|longitude|geburtsdatum|passport"
        r"|(?:passport|account|licen[cs]e|insurance|security|nhs|ni|tax|national) (?:number|no|id)"
        r"|(?:social security|national insurance)(?: number| no)?"
    ),
    Category.PERSON: (
        rf"(?:(?:{_ROLES}) ?)?(?:(?:first|last|full|given|family|middle|maiden|sur|fore|nick|vor|nach) ?)?names?"
        rf"|{_ROLES}|\w+ed by|assigned to|nom|prenom|nombre|apellidos?"
    ),
    Category.LOCATION: (
        r"(?:\w+ )?(?:add?resse?|street|city|town|post ?code|postal code|zip ?(?:code)?)(?: line)?(?: ?\d)?|plz|strasse"
    ),
    Category.ORGANIZATION: r"(?:company|employer|organi[sz]ation)(?: name)?",
}
_COMPILED_PATTERNS = {category: re.compile(pattern) for category, pattern in _HEADING_PATTERNS.items()}


def classify_heading(heading: str) -> Category | None:
    """Return the category that `heading` names, such as `PERSON` for "CustomerName", or None."""
    key = compute_term_key(_CAMEL_CASE_BOUNDARY.sub(" ", heading))
    return next((category for category, pattern in _COMPILED_PATTERNS.items() if pattern.fullmatch(key)), None)


def classify_cells(cells: Collection[str], detections: Mapping[str, Sequence[Detection]]) -> Category | None:
    """Return `PERSON` or `PHONE` if a detection of that category covers most of the distinct `cells`, or None."""
    counts = Counter(
        detection.category
        for cell in cells
        for detection in detections[cell]
        if detection.end - detection.start >= _MIN_COVERED_FRACTION * len(cell.strip())
    )
    min_count = max(_MIN_DISTINCT_COUNT, _MIN_DETECTED_FRACTION * len(cells))
    return next((category for category in (Category.PERSON, Category.PHONE) if counts[category] >= min_count), None)


def is_single_value(cell: str) -> bool:
    """Return whether `cell` is short enough to be one name or address, and not a message."""
    key = compute_term_key(cell)
    return key not in _IMPERSONAL_VALUES and len(key.split()) <= _MAX_VALUE_WORDS
