"""The output guard. The sentences were written by a model, to be like what one says to a client."""

import pytest

from dalang.people.portal.reply_filter import Screen

EVERYDAY = [
    "shop",
    "blog",
    "home",
    "notes",
    "plan",
    "api",
    "go",
    "billing",
    "orders",
    "toko",
    "kasir",
    "laporan",
    "data",
    "time",
]
OTHERS = [*EVERYDAY, "Zephyr", "acme-crm", "Blue Harbor", "client-portal", "C++ Tutor", "星辰"]
SCREEN = Screen(own=["bakery-shop", "Bakery Shop"], others=OTHERS, allowed=["Webhook", "Odoo API"])

ENGLISH = """\
Gift cards are planned, and 3 of 12 pieces of work are done (25%).
It was finished on 12/03/2027, a week before the 2027-03-19 deadline, at 9:30 a.m.
Customers can pay by card and/or bank transfer, 24/7.
It costs $1,299.50, or $12.99/month, i.e. about €0.43/day; that is $5 /user.
Do you want daily/weekly/monthly reports, e.g. as a PDF or an Excel file?
Ask Dr. Lee, Ph.D., or the U.S. office, etc. They replied yes/no/maybe.
N/A means that he/she gave no answer, w/o a reason. See the Q&A and T&Cs.
It works on iPhone, iPad, macOS and iOS, with PayPal, eBay, YouTube, LinkedIn and WhatsApp.
Which item(s) should the customer(s) see first?
The shop opens at nine, and the blog is linked from the home page.
Billing happens monthly. Orders are kept for 90 days, and your data stays yours.
Go to the Orders page, then press the Billing button.
The project plan has three phases; your shop project is in the second.
**Notes:** it takes time to plan, so let us go step by step.
## Billing And Orders
1. Time saved: about 2.5 hours/week
- Home delivery within 5-10 km, Mon-Fri, 08:00-17:00
Bakery Shop now has a client portal, and bakery-shop is the name on the invoice.
Version 2.4.1 came out in Q3/2027; v3.0 follows in FY27/28.
Total = price x quantity, less 10% if there are > 5 items (or < 2 kg).
That is 3 boxes @ $4.50 each. Follow us @bakeryshop, or call +1 (555) 010-2030.
The greeting could say "Dear {first name}", and the code on the voucher could be SPRING-2027.
Order #1042 and invoice INV/2027/03/0012 were sent to St. Mary's, Apt. 4B.
People react quickly, so we commit to a reply within a day; the rest can wait.
Select a date from the calendar, then import your contacts from a spreadsheet.
Is it for web/mobile/desktop, for buyers/sellers, or for both B2B/B2C?
Sign up -> choose a plan -> pay. It is that simple... Really!
| Plan | Price | Notes |
Wow!! That is a state-of-the-art, easy-to-use, one-stop idea :) 🎉
We tested it with 1/2 of the branches, at 20°C, with a 16:9 screen and a QR code.
The receipt is saved as receipt.pdf, and you can find it at example.com later.
A Webhook tells the Odoo API about each sale.
Pros/cons: it is faster, but the class schedule and the return policy must change.
Return the parcel within 14 days; a refund follows.
Good news — Billing will be ready soon, and it is on the Shop page.
**Online Billing**: customers pay before the visit.
- **Stock And Orders** is planned.
Would a Blog help? The home project goal is speed.
The meeting is on 3rd Feb. at 14h30, in room 12b, ref. 20270203a.
See sections 3.2(a) and 4(b)(ii), approx. 15 min., vs. 1 hr, +/- 5%.
Doctors / nurses / admins use Wi-Fi/4G/5G, on/off, at McDonald's, AT&T and Amazon.co.uk.
_Very_ good, and **really** quick. Name: ________
The function room seats 1000000 guests, or so the defaced sign says.
""".splitlines()

INDONESIAN = """\
Fitur kartu hadiah sudah selesai pada tgl. 17/08/2027, pukul 14.30 WIB.
Biayanya Rp1.250.000,00/bulan atau Rp 15.000.000,- per tahun, sudah termasuk PPN 11%.
Nilainya Rp 10.5.100.200 atau Rp 10.250.000.000, yaitu Rp 50.000 /hari.
Pelanggan dapat membayar dengan QRIS, GoPay, ShopeePay, myBCA dan/atau tunai.
Bapak/Ibu bisa memilih laporan harian/mingguan/bulanan, dll.
Berlaku 1 Jan. s.d. 31 Des. 2027 (Senin s/d Jumat), a.n. PT Maju Jaya Tbk.
Kirim ke Jl. Merdeka No. 10, RT 03/RW 05, Kec. Menteng, u.p. Bpk. Budi, S.Kom., M.H.
Nomor suratnya 012/SK/III/2027, dan NPWP-nya 01.234.567.8-901.000.
Toko Anda buka setiap hari, dan kasir bisa melihat data penjualan di halaman Laporan.
Laporan penjualan dikirim tiap pagi. Kasir tidak perlu repot lagi.
Proyek toko Anda sudah 80% selesai; sisanya kira-kira 2-3 minggu.
Tiket kereta api dan kembang api tidak dijual di toko ini.
Apakah saudara(i) ingin e-mail, SMS, atau WA? Hubungi 0812-3456-7890.
Tarifnya bisa dilihat di pajak.go.id, dsb.
Ya/tidak? Kalau ya, siapa saja yg. akan memakainya: pemilik/kasir/pelanggan?
Anak2 dan ibu-ibu mendapat diskon 5rb/porsi, maks. 2x sehari.
Tekan tombol Kasir, lalu pilih menu Data untuk melihat stok.
Baik, Pak. Estimasi biayanya ± Rp2,5jt s/d Rp3jt (blm termasuk PPh 23).
Dr. Sari, Sp.A(K), dan drg. Andi, M.Kes., praktik tgl 5/1/27 jam 08.00-12.00.
Pengiriman ke sekolah-sekolah dilakukan H-1, via JNE/J&T/SiCepat.
### Laporan Dan Data
""".splitlines()

REFUSED = {
    "code": [
        "Like this:\n```python\nprint(1)\n```",
        "It is kept in `total`.",
        "def total(cart):\n    return sum(cart)",
        "const total = 5",
        "total = price * count",
        "We call calculateTotal there.",
        "The order_items list has it.",
        "It calls save() twice.",
        "if (a == b) { go }",
        "import os",
        "SELECT name FROM customers",
        "select name from customers where id = 1",
        "<script>alert(1)</script>",
        '<img src="x">',
        '{"paid": true}',
        "Jalankan npm install dulu.",
        "Then rm -rf it.",
        "It was fixed in 3fa9c1d.",
        "The key is sk-ant-a1B2c3D4e5F6g7H8i9J0k1L2m3N4.",
        "You got a ValueError.",
    ],
    "a path or an address": [
        "See src/cart for that.",
        "It is in /etc/passwd.",
        "Lihat berkas di /srv.",
        "Look at ~/work or ../other.",
        r"It is under C:\Users\ann.",
        "That is in cart.py, line 4.",
        "According to progress.md, it is done.",
        "It lives in app/models/order.",
        "It is in the .env file.",
        "Open https://staging.example.com now.",
        "![](//example.com/a)",
        "The machine is 192.168.1.20.",
        "See ｓｒｃ／cart.",
        "See sr**c/car**t.",
        "See src&#47;cart.",
    ],
    "an email": ["Write to dev@example.com.", "Write to dev\u200b@example.co.id."],
    "jargon": [
        "The API has a new endpoint.",
        "We refactored the backend.",
        "It is written in React with PostgreSQL.",
        "Kode sumber ada di repositori kami.",
    ],
    "another project's name": [
        "Zephyr has that already.",
        "We did the same for zephyr.",
        "Ze**ph**yr's version is faster.",
        "Ze\u00adphyr has it.",
        "Fitur itu ada di Acme CRM.",
        "It is like ACMECRM.",
        "blue harbor asked for it too.",
        "We built that for Shop last year.",
        "The shop project has it.",
        "**Note**: we built that for **Shop** too.",
        "**Ze**phyr has it.",
        "Shop is another project of ours.",
        "We have a project called billing.",
        "Fitur itu sudah ada di proyek kasir.",
        "Kami juga mengerjakan Toko untuk klien lain.",
        "The Client Portal has it.",
        "It is in client-portal.",
        "我们也为星辰做过。",
    ],
}


def test_ordinary_prose_passes():
    sentences = [*ENGLISH, *INDONESIAN, "\n".join(ENGLISH), "\n\n".join(INDONESIAN)]
    assert [f"{s[:60]}: {o}" for s in sentences if (o := SCREEN.objection_to(s))] == []


@pytest.mark.parametrize("kind", REFUSED)
def test_what_is_not_for_a_client_is_refused(kind):
    found = {text: (o := SCREEN.objection_to(text)) and o.kind for text in REFUSED[kind]}
    assert {text: told for text, told in found.items() if told != kind} == {}


def test_a_name_within_ones_own_passes_and_the_reverse_does_not():
    assert not Screen(["Zephyr Mobile"], ["Zephyr"], []).objection_to("Zephyr Mobile is ready.")
    screen = Screen(["Zephyr"], ["Zephyr Mobile", "Zephyr", "---"], [])
    assert not screen.objection_to("Zephyr is ready.")
    assert screen.objection_to("Zephyr Mobile is ready.").found == "Zephyr Mobile"
    assert not screen.leak_in("Speed up the API")
