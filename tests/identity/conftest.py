import pytest


@pytest.fixture
def twin(home):
    """Sam's other account."""
    return home.member("@sam:home", "matrix")


async def link(first, second, answer="Yes, both are me"):
    code = (await first.do("link")).data["code"]
    assert not (await second.do(f"link {code.lower()}")).refused
    return await first.press(asked(first), answer)


def asked(member):
    return [reply for reply in member.inbox if reply.title == "Are both of these you?"][-1]
