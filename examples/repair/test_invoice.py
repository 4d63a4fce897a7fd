import unittest

from invoice import line_total, order_total


class InvoiceTest(unittest.TestCase):
    def test_nine_pay_the_full_price(self) -> None:
        self.assertEqual(line_total(200, 9), 1800)

    def test_ten_get_the_discount(self) -> None:
        self.assertEqual(line_total(200, 10), 1900)

    def test_an_order_adds_up_its_lines(self) -> None:
        self.assertEqual(order_total([(200, 20), (50, 1)]), 3850)
