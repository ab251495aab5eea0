"""Private data of every kind. Keys are assembled here, so that the repository holds none."""

import random
import string

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"


def noise(length, alphabet=ALNUM):
    return "".join(random.Random(length).choices(alphabet, k=length))


PEM_HEADER = "-----BEGIN RSA PRIVATE" + " KEY-----"
SEED = "gravity oyster canyon ribbon velvet ladder mimic tunnel fabric orbit walnut spice"

# Label: the prefix that a vendor gives its tokens, and the rest of one.
TOKENS = {
    "AWS Access Key": ("AKIA", noise(16, string.ascii_uppercase)),
    "Slack Token": ("xoxb-", f"{noise(12, string.digits)}-{noise(24)}"),
    "SendGrid Key": ("SG.", f"{noise(22)}.{noise(43)}"),
    "GitHub Token": ("ghp_", noise(36)),
    "Google API Key": ("AIza", noise(35)),
    "npm Token": ("npm_", noise(36)),
    "DigitalOcean Token": ("dop_v1_", noise(64, HEX)),
    "Anthropic Key": ("sk-ant-", f"api03-{noise(40)}_{noise(52)}AA"),
    "OpenAI Key": ("sk-proj-", f"{noise(70)}-{noise(80)}"),
    "Stripe Key": ("sk_live_", noise(24)),
    "Azure Key": ("", f"{noise(52)}JQQJ99{noise(26)}"),
    "Google OAuth Secret": ("GOCSPX-", noise(28)),
    "GitLab Token": ("glpat-", noise(20)),
    "Hugging Face Token": ("hf_", noise(34)),
    "PyPI Token": ("pypi-", f"AgE{noise(90)}"),
    "Docker Token": ("dckr_pat_", noise(27)),
    "Shopify Token": ("shpat_", noise(32, HEX)),
    "Twilio Key": ("SK", noise(32, HEX)),
    "Databricks Token": ("dapi", noise(32, HEX)),
    "Vault Token": ("hvs.", noise(90)),
    "Telegram Token": ("7301948265:", f"AA{noise(33)}"),
    "JWT": ("eyJ", f"{noise(17)}.eyJ{noise(40)}.{noise(43)}"),
}

# Label: two texts that hold such a value, between « and », and a near miss.
KINDS = {
    **{
        label: (
            f"I logged in with «{prefix}{rest}».",
            f'{{"env": ["CI=1", "VALUE=«{prefix}{rest}»"]}}',
            f"It is shown as {prefix}{rest[:4]}******** in the console.",
        )
        for label, (prefix, rest) in TOKENS.items()
    },
    "API Key": (
        f"Send Authorization: Bearer «{noise(32)}» with each call.",
        f'weatherApiKey = "«{noise(32, HEX)}»"',
        "api_key = settings.integrations.weatherServiceKeyV2",
    ),
    "AWS Secret Key": (
        f"aws_secret_access_key = «{noise(20)}/{noise(19)}»",
        f"The secret access key is «{noise(40)}».",
        "aws_secret_access_key = YOUR_SECRET_ACCESS_KEY_GOES_HERE",
    ),
    "Webhook Secret": (
        f"Post to https://hooks.slack.com/services/T0A1B2C3D/B4E5F6G7H/«{noise(24)}».",
        f"url: https://discord.com/api/webhooks/112233445566778899/«{noise(68)}»",
        "Webhook URLs start with https://hooks.slack.com/services/.",
    ),
    "Private Key Block": (
        f"The file holds:\n«{PEM_HEADER}\n{noise(64)}\n{noise(9)}==»\n-----END",
        f"I found «{PEM_HEADER}» in id_rsa.",
        f"A key file starts with `{PEM_HEADER}`.",
    ),
    "URL Password": (
        "It connects to postgres://app:«Vq7!tz@90k»@db.internal/orders.",
        f"REDIS_URL=rediss://:«{noise(20)}»@cache.internal:6380",
        "Set it to postgres://user:password@db.fernhollow.com/app.",
    ),
    "Password": (
        "The admin password is «Tr4il-mix-88».",
        '{"user": "ops", "password": "«k9#Lm2vQx»"}',
        "Your password is case-sensitive, and password = request.form['pw'] reads it.",
    ),
    "Seed Phrase": (
        f"Seed phrase: «{SEED}».",
        "The recovery words:\n«"
        + "\n".join(f"{n}. {word}" for n, word in enumerate(SEED.split(), 1))
        + "»",
        "A seed phrase is twelve random words that you should keep away from every other person.",
    ),
    "SSN": ("He is on file as «536-90-4271».", "ssn=«536904271»", "Order 536-90-4271 has shipped."),
    "Credit Card": (
        "Card «2300 0000 1234 5677»",
        "Card «6200000012345678903»",
        "Card 2300 0000 1234 5678",
    ),
    "Passport": (
        "Her passport number is «C03005988».",
        "Número de pasaporte: «PAB482917»",
        "Your passport expires in 2031, so order 123456789 can go ahead.",
    ),
    "DOB": (
        "**Date of birth:** «4 March 1984»",
        '{"birthDate": "«1984-03-04»"}',
        "Darwin was born on 12 February 1809.",
    ),
    "Medical Record Number": (
        "Seen today (MRN #«GH-204817»).",
        "His medical record number is «88120457».",
        "The medical record 2024-03-01 entry has no MRN.",
    ),
    "Driving Licence": (
        "Driver's license number: «D4820917»",
        "Her driving licence is «MARLO753116SM9IJ».",
        "The driver's license expired in 2021.",
    ),
    "National ID": (
        "National ID: «8203145827»",
        "His national identity card number is «K4820917».",
        "Bring a national ID and 2 photos.",
    ),
    **{
        label: (
            f"{name}: «{value}»",
            f"Her {name} number is «{value}».",
            f"Ticket {value} is open.",
        )
        for label, name, value in [
            ("UK National Insurance Number", "National Insurance", "JG 10 37 59 A"),
            ("NHS Number", "NHS", "943 476 5919"),
            ("Canadian SIN", "SIN", "130 692 544"),
            ("French NIR", "NIR", "2 84 03 75 116 042 31"),
            ("German Tax ID", "Steuer-ID", "36 574 261 809"),
            ("Dutch BSN", "BSN", "111222333"),
            ("Polish PESEL", "PESEL", "44051401359"),
            ("Swedish Personnummer", "personnummer", "880320-0016"),
            ("Indian Aadhaar", "Aadhaar", "2341 2341 2346"),
            ("Indian PAN", "PAN", "ACUPA7085R"),
            ("Australian TFN", "TFN", "876 543 210"),
        ]
    },
    **{
        label: (f"We matched «{value}».", f'{{"holder": "«{value}»"}}', f"We matched {wrong}.")
        for label, value, wrong in [
            ("Spanish DNI", "54362315K", "54362315Z"),
            ("Brazilian CPF", "390.533.447-05", "390.533.447-06"),
            ("Italian Fiscal Code", "RCCMNL83S18D969H", "RCCMNL83S18D969A"),
            ("Mexican CURP", "BOXW310820HNERXN09", "BOXW310820HNERXN08"),
            ("Chinese Resident ID", "360426199101010071", "360426199101010072"),
        ]
    },
    "Email": (
        "Try «ines.marlow@fastmail.com».",
        "联系人是«li.wei88@163.com»，请尽快回复。",
        "I pinned react@18.2.0 and added icon@2x.png.",
    ),
    "Phone": (
        "She is on «(415) 682-9047».",
        "Escríbele al «+34 687 41 29 53».",
        "The balance moved by +1 250 000 after 4156829047 requests.",
    ),
    "IP Address": (
        "The login came from «81.2.69.142».",
        "peer=[«2a02:c7c:5e21:9d00::4f»]:443",
        "Upgrade to version 81.2.69.142 on 10.0.0.7 and set DNS to 8.8.8.8.",
    ),
    "IBAN": (
        "Pay «BE68 5390 0754 7034» BIC GKCCBEBB.",
        "iban: «nl91abna0417164300»",
        "Pay BE68 5390 0754 7035.",
    ),
}


def unmarked(text):
    """Return the text without its marks, and the value that stood between them."""
    return text.replace("«", "").replace("»", ""), text.partition("«")[2].partition("»")[0]
