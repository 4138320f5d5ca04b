"""The sample repository, and what the scripted agent does for each task."""

from dataclasses import dataclass, field

SAMPLE = {
    ".gitignore": "__pycache__/\n",
    "README.md": "# Warung\n\nThe till of a small food stall. Prices are in cents.\n",
    "menu.py": 'PRICES = {"satay": 450, "gado-gado": 525, "tea": 110}\n',
    "bill.py": """\
from menu import PRICES


def total(order):
    return sum(PRICES[dish] for dish in order)
""",
    "test_bill.py": """\
import unittest

from bill import total


class BillTest(unittest.TestCase):
    def test_a_second_helping_is_charged(self):
        self.assertEqual(total(["satay", "tea", "tea"]), 670)
""",
}


@dataclass(frozen=True)
class Scene:
    title: str
    files: dict[str, str]
    ending: str = "landed"
    question: str | None = None
    #: For each choice, the value that stands for ANSWER in the files. The first is the default.
    choices: dict[str, str] = field(default_factory=dict)


SCENES = (
    Scene(
        "Put tempeh on the menu",
        {"menu.py": 'PRICES = {"satay": 450, "gado-gado": 525, "tea": 110, "tempeh": 300}\n'},
    ),
    Scene(
        "Print a receipt",
        {
            "receipt.py": """\
from bill import total
from menu import PRICES


def receipt(order):
    rows = [(dish, PRICES[dish]) for dish in order] + [("total", total(order))]
    return "\\n".join(f"{name:<12}{cents / 100:>6.2f}" for name, cents in rows)
""",
            "test_receipt.py": """\
import unittest

from receipt import receipt


class ReceiptTest(unittest.TestCase):
    def test_the_total_comes_last(self):
        self.assertTrue(receipt(["satay", "tea"]).endswith("5.60"))
""",
        },
    ),
    Scene(
        "Speed up the total",
        {
            "bill.py": """\
from menu import PRICES


def total(order):
    # Faster: look each dish up only once.
    return sum(PRICES[dish] for dish in set(order))
"""
        },
        ending="failed",
    ),
    Scene(
        "Add a service charge",
        {
            "service.py": """\
from bill import total

PERCENT = ANSWER


def with_service(order):
    return total(order) * (100 + PERCENT) // 100
""",
            "test_service.py": """\
import unittest

from service import with_service


class ServiceTest(unittest.TestCase):
    def test_service_is_added(self):
        self.assertGreater(with_service(["satay"]), 450)
""",
        },
        question="How much should the service charge be?",
        choices={"Five percent": "5", "Ten percent": "10"},
    ),
)
