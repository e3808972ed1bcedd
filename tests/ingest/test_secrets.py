import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills.text.secrets import blank, blanked, find_together

# Put together here, so that no scanner takes this file for a leak.
TAIL = "Zx81Qw73Er65Ty49Ui20Op17As36Df58Gh94"
KEYS = [
    *(prefix + TAIL for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "ghp_", "github_pat_", "hf_", "xoxb-", "AIza")),
    "sk_" + "live_" + TAIL,
    "AKIA" + "Q7W2E9R4T1Y6U3I8",
    f"eyJ{TAIL}.eyJ{TAIL}.{TAIL}",
    f"MTA{TAIL[:22]}.GaBc1d.{TAIL}",
    "4111 1111 1111 1111",
    "5500-0000-0000-0004",
    "378282246310005",
    "3782 822463 10005",
    f"-----BEGIN RSA PRIVATE KEY-----\n{TAIL}\n{TAIL}==\n-----END RSA PRIVATE KEY-----",
]

# The secret stands between angle quotes.
SAID = """\
My password is ‹hunter2›.
my password is ‹sunshine›
My wifi password is ‹BlueHeron›, can you make a QR code?
The password for my bank account is ‹Tr0ub4dor&3› and I keep forgetting it.
The password to the shed computer is ‹marmalade›.
password: ‹s3cr3t!›
Password - ‹Kettle99›
**Password:** ‹Kettle99›
pw ‹Kettle99›
pwd=‹Kettle99›
user bob, pass ‹Kettle99›
My password's ‹Kettle99›, is that ok?
I changed my password to ‹Otter-2024!› yesterday.
I changed the router password from ‹admin123› to ‹Otter2024›.
I set the password as ‹Otter2024›
I reset my password to ‹pineapple›.
I use ‹Otter2024› as my password everywhere.
‹Otter2024!› is my Netflix password.
Is "‹purple rain 84›" a good password?
My passphrase is ‹correct horse battery staple›.
the wifi password is ‹purple monkey dishwasher 42› why wont the tv join
our guest wifi pw is ‹lemon drizzle cake› does that seem ok
the vault passphrase is ‹green tea at noon 77› where should i keep it
my laptop password is ‹biscuit barrel› i know its rubbish
netflix password is ‹mango_chutney_boat› it keeps logging me out
Use ‹7391› to get into the garage
the key safe is ‹8812›, put that in the note for the dog sitter
the memorable word is ‹aardvark› and they still wont let me in
my mothers maiden name for the security question is ‹Okafor›
The passphrase is "‹under the old oak›".
I forgot my password again. It was ‹Otter2024› I think.
The password I use for everything is ‹fluffy›.
my password, ‹Otter2024›, was rejected
Log in with username anna and password ‹Otter2024›
My login is anna@example.org / ‹Otter2024›
credentials: admin:‹Otter2024›
I log in with ‹Otter2024›
The wifi is HomeNet / ‹Otter2024›
The wifi key is ‹greenteapot›.
My password is ‹p@ssword›
the admin password is still ‹changeme›
My password is ‹19840312›
DB_PASSWORD=‹swordfish›
{"dbPassword": "‹swordfish›", "port": 5432}
mysql --password=‹Otter2024› -h db
postgres://anna:‹sword!fish›@db.example.org/app
export API_KEY=‹9f8e7d6c5b4a39281706›
the dial on the safe sticks, left or right first? combination is ‹00-11-22›
it will not open, code is ‹4471›
pushed MAPS_KEY=‹0000notreal1111› by accident
client_secret: "‹9f8e7d6c5b4a39281706›"
my api key is ‹9f8e7d6c5b4a39281706›
Authorization: Bearer ‹9f8e7d6c5b4a39281706›
My PIN is ‹4821›.
my debit card pin number is ‹4821›
PIN: ‹48 21›
pin ‹4821›
The PIN for my phone is ‹482193›
‹4821› is my PIN
my pin is ‹four eight two one›
My phone's passcode is ‹482193›.
The door code is ‹4821#›.
The code for the garage is ‹4821›
Our alarm code: ‹4821›
the code is ‹4821›
The combination to the safe is ‹12-34-56›.
my bike lock combo is ‹482›
CVV ‹123›
The verification code they sent was ‹482 193›
My phone unlocks with ‹482193›
card number ‹4000 1234 5678 9011›
My seed phrase is ‹abandon ability cabin dance eagle fabric galaxy habit ice jacket kitten lab›
my mail password happens to be ‹Zebra!Moon7›
My password for work, which expires Friday, is ‹Winter2025!›
My bank PIN, which I keep forgetting, is ‹7391›
My passcode's ‹000111›
user jo@example.org, password ‹marigold›
ssh in with password ‹raspberry›
The safe opens with ‹44-12-90›
my secret word is ‹platypus›
curl -u admin:‹Otter2024› https://example.org
mysql -u root -p‹Otter2024›
My SSN is ‹000-12-3456›.
Mein Passwort ist ‹Otter2024›
Mon mot de passe est ‹Otter2024›
Mi contraseña es ‹Otter2024›
我的密码是‹Otter2024›，别告诉别人
Мой пароль: ‹Otter2024›
my SSN is ‹000123456›
social security number ‹000 12 3456›
my password is ‹dragonfly›
recovery code: ‹ABCD-EFGH-IJKL-MNOP›
sshpass -p ‹Otter2024› ssh box
PGPASSWORD=‹swordfish› psql -h db
<password>‹Otter2024›</password>
JWT_SECRET=‹purplemonkeydishwasher›
{"apiKey": "‹AbCdEfGhIjKlMnOpQrStUvWx›"}
PrivateKey = ‹yAnz5TF+lXXJte14tji3zlMNq+hd2rYUIg=›
p/w ‹Otter2024›
The building code is ‹2018›
our building code ‹2018› gets you in
building code ‹4471›
The code of the safe is ‹4471›
I typed ‹Otter2024› but it says wrong password
They texted me the code ‹558201› just now
My banking passcode: ‹77 41 09›
Netflix: jo@example.org, password ‹popcorn›
my password manager is locked with ‹Otter2024›""".splitlines()

TALK = """\
my password is expired why does it do that
the password is case sensitive as far as i know
the password is stored in plaintext do you think thats bad
My maiden name is Okafor.
Is a key safe a good idea in 2025?
I forgot my password.
My password is too short.
My password is weak, how do I make a better one?
The password is incorrect.
The password is stored in a vault.
The password is hashed with SHA256.
The password is case-sensitive.
A strong password is essential.
A good password is memorable.
Your password should be 12 characters or more.
The password must be 8-16 characters.
The password is 128 bits long.
I use 1Password as my password manager.
Which password manager is best in 2024?
I changed my password to something longer.
I need to reset my password to log in.
Enter your password to continue.
I changed my password in 2023.
Passwords are annoying and I hate them.
**Password:** Choose one that is long.
password = input("Password: ")
password = request.form["password"]
password: str
password=os.environ["DB_PASSWORD"]
PASSWORD=${DB_PASSWORD}
api_key = "YOUR_API_KEY"
Turn on a password and 2FA.
Connect pin 13 to the LED.
My PIN is 4 digits long.
The error code is 5003.
My zip code is 90210.
The code is 1500 lines long.
Pin it to the board in 2024.
The key is consistency.
The secret is butter.
The token limit is 128000.
I got a pass in 2019.
Order 1234 5678 9012 3456 has shipped.
The time was 1700000000000 and pi is 3.141592653589793.
Between 2019 2020 2021 2022 it grew.
Use scikit-learn or sk-learn-compatible-models.
commit 9f8e7d6c5b4a392817069f8e7d6c5b4a39281706
See https://example.org:8080/users/@anna
The login page is at https://example.org/login2
I log in with Google.
I use the password manager.
It comes with password protection.
Password reset is broken on Windows11
忘记密码怎么办
My password manager is KeePass2.
I pin 1500 recipes a year.
Use GPIO pin 1234 for that.
I want to unlock 1000 badges.
IMEI 490154203237518
The building code 2018 requires two exits.
The International Building Code (2021) says so.
The house code of conduct from 2019 applies.
The safe combination of drugs is 500 mg.
The security code review is 2024-03-01.
EOS_TOKEN=endoftext
CACHE_KEY=orders2024page1
See sk-learn-pipeline-examples-2024.
My wifi is 300Mbps.
The login page is at example.org/login2
apiKey = readFromTheSettingsFile
API_KEY=your_key_here""".splitlines()


def examples(name):
    """One on each line, with ⏎ for a line break. ¦ splits a key, so that no scanner takes it for a leak."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [each.replace("⏎", "\n").replace("¦", "") for each in lines]


SAID += examples("pastes.txt")
TALK += examples("look-alikes.txt")


@pytest.mark.parametrize("key", KEYS)
def test_a_key_or_card_is_blanked_by_its_look(key):
    assert blank(f"Voilà 🙂, here: {key} (keep it).") == ("Voilà 🙂, here: [secret] (keep it).", 1)


@pytest.mark.parametrize("said", SAID)
def test_a_password_in_prose_is_blanked(said):
    pieces = said.replace("›", "‹").split("‹")
    expected = "[secret]".join(pieces[::2])
    assert blank("".join(pieces)) == (expected, len(pieces) // 2)
    assert blank(expected) == (expected, 0)


@pytest.mark.parametrize("talk", TALK)
def test_talk_about_passwords_is_left_alone(talk):
    assert blank(talk) == (talk, 0)


def test_a_seed_phrase_is_found_wherever_it_stands():
    phrase = "abandon ability cabin dance eagle fabric galaxy habit ice jacket kitten lab"
    for before in ("of " * number for number in range(25)):
        assert [blank(before + phrase + after)[0] for after in ("", " of")] == [
            f"{before}[secret]",
            f"{before}[secret] of",
        ]


def test_a_secret_is_blanked_where_the_reply_repeats_it():
    texts = ["About Otter2024", "My password is Otter2024", "Avoid names, as in Otter2024.", "Otters are nice."]
    after = ["About [secret]", "My password is [secret]", "Avoid names, as in [secret].", "Otters are nice."]
    assert list(map(blanked, texts, find_together(texts))) == after


def calls(text):
    made = 0

    def count(*_):
        nonlocal made
        made += 1

    sys.setprofile(count)
    try:
        blank(text)
    finally:
        sys.setprofile(None)
    return made


@pytest.mark.parametrize(
    "piece",
    [
        *("password ", "a_pw=x(", "pin is ", "user,password\n", "passwords\n", "zoo ", "sin 123456789 ", "cookie: "),
        "password Otter24\n",
    ],
)
def test_twice_the_cues_take_twice_the_steps(piece):
    blank(piece)
    assert calls(piece * 200) < 2.5 * calls(piece * 100)


@pytest.mark.timeout(120)
@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "1",
        "1 ",
        "sk-",
        "eyJ",
        "eyJaaaaaaaaa-",
        "://a:",
        "-----BEGIN PRIVATE KEY-----",
        "Bearer ",
        "insert (a)VALUES(",
    ],
)
def test_repetitive_text_does_not_stall_a_pattern(piece):
    text = "@ " + piece * (100_000 // len(piece))
    assert len(blank(text)[0]) <= len(text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*" ".join(SAID + TALK).split(" "), "\n", "İ", "🙂"]), max_size=20).map(" ".join))
def test_only_secrets_change(text):
    after, times = blank(text)
    kept = after.split("[secret]")
    assert len(kept) == times + 1
    assert text.startswith(kept[0])
    assert text.endswith(kept[-1])
    assert all(piece in text for piece in kept)
