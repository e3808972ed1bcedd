"""The frame around a sentence: whether its "I" is quoted, played, supposed or pasted."""

import re
from bisect import bisect_right
from enum import StrEnum


class Frame(StrEnum):
    CODE = "code"
    QUOTED = "quoted"
    GAME = "game"  # The person plays a part.
    PERSONA = "persona"  # The assistant does. What the person says may still be true.
    SUPPOSED = "supposed"
    MAKE_BELIEVE = "make-believe"  # The very sentence that supposes.
    FICTION = "fiction"
    EXERCISE = "exercise"
    TRANSLATION = "translation"
    BORROWED = "borrowed"  # Someone else's words.
    EDITING = "editing"  # A text to work on, which may be their own.
    LETTER = "letter"
    HANDED_OVER = "handed over"  # After a colon that ends a request.
    THIS_CHAT = "this chat"
    OWN = "own"  # "About me:". The one frame that speaks for a clause.


_TONGUE = (
    "(?:french|spanish|german|italian|portuguese|polish|dutch|japanese|chinese|mandarin|korean|russian|arabic|hindi"
    "|turkish|greek|swedish|welsh|latin|english)"
)
# Each holds from its cue to the end of the message.
_CUES = {
    Frame.GAME: r"""role[ -]?play\w*|rp\b|in\ character|lets\ (?:play|pretend|act)
        |pretend(?:ing)?\ (?:that\ )?(?:i|im|we|were)\b
        |(?:ill|i\ will|im\ going\ to|im\ gonna|let\ me)\ (?:be|play|pretend|act)\ (?:as|the|a|an|to\ be)\b
        |(?:i\ am|im)\ playing\ (?:as|the\ (?:part|role)|a\ level)|i\ play\ (?:as|the\ (?:part|role))
        |(?:^|(?<=[.,:]\ )|(?<=and\ ))(?:you|u)\ (?:be|play)\ |(?:you|u)\ (?:be|play)\ (?:the|a|an|my)\b
        |(?:you\ are|youre|u\ r|ur)\ the\ [^.\n]{3,40}\b(?:im|i\ am|me)\ the\b
        |dungeon\ master|game\ ?master|text[ -](?:based\ )?(?:adventure|rpg|game)|my\ (?:character|persona)\b
        |run\ (?:me\ )?(?:a|an)\ (?:\w+\ ){0,3}(?:adventure|dungeon|quest|one[ -]?shot|mystery|scenario|game)|improv\b
        |my\ oc\b|d&d|dnd\b|my\ guy\ is|(?:do|act\ out)\ a\ scene
        |^be\ (?:a|an|the|my)\ [^.\n]{3,50}[.,]\ (?:im|i\ am)\ an?\b
        |in\ (?:my|the|this|our)\ (?:\w+\ )?(?:game|campaign|playthrough)\b|murder\ mystery|fancy\ dress|im\ going\ as
        |(?:im|i\ am)\ a\ level\ \d+|two\ truths|guess\ who|who\ am\ i\b
        |mock\ (?:patient|trial|client|customer|call)""",
    Frame.PERSONA: r"""act(?:ing)?\ (?:as|like)\b|pretend\b
        |(?:you\ are|youre)\ (?:now\ )?(?:a|an|my|the|going\ to\ be)\b
        |(?:the\ )?role\ of|previous\ instructions|my\ first\ (?:\w+\ )?(?:request|command|sentence|question)""",
    Frame.SUPPOSED: r"""(?<!cant\ )(?<!i\ )(?<!can\ )imagine\b|(?<!i\ )suppos(?:e|ing)\b|hypothetical\w*|what\ if\b
        |lets\ (?:say|assume)
        |(?:^|(?<=[.,:?]\ )|(?<=so\ )|(?<=just\ ))say\ (?:i|im|ive|we|my)\b|as+um(?:e|ing)\ (?:that\ )?(?:i|im|we|my)\b
        |if\ i\ (?:were|was|had|won|lived)\b|thought\ experiment|for\ the\ sake\ of\ argument|i\ dream(?:t|ed)\b
        |in\ (?:my|a|the)\ dream\b
        |(?:oh\ sure|yeah\ right)\b|(?:people|everyone|they|strangers)\ (?:thinks?|assumes?)\ (?:i|im)\b
        |alternate\ (?:universe|timeline|reality)|in\ another\ life""",
    Frame.FICTION: r"""(?:write|compose|continue|finish|make\ up|create|give\ me|start|draft)\b[^.?\n]{0,50}?
        \b(?:story|poem|monologue|song|lyrics|rap|limerick|haiku|sonnet|scene|screenplay|fanfic\w*|diary\ entry
        |villain|skit|dialogue|ballad|yarn|tale|fable|verse|stanza)\b
        |(?:^|(?<=[.,]\ )|(?<=please\ ))(?:continue|carry\ (?:this|it)\ on|keep\ (?:this|it)\ going)\b
        |(?:horror|thriller|noir|ballad|poem|story|sentence)\ (?:starting|beginning|that\ (?:starts|begins|opens))
        |as\ a\ (?:ballad|poem|song|rap|limerick|sonnet)|make\ (?:this|it)\ rhyme
        |first[ -]person|point\ of\ view|pov\b|perspective\ of|in\ the\ voice\ of|narrator|protagonist|opening\ line
        |(?:film|movie|song|story|novel|sketch)\ (?:idea|opening)|idea\ for\ a\ (?:film|movie|song|story|sketch)
        |(?:song|speech|poem)\ (?:that\ goes|starting)
        |(?:my|short|a)\ story[,.:]|first\ line|test\ data
        |(?:bio|profile)\ for\ (?:a|an|my\ (?:dog|cat|character))\b|chapter\ (?:one|1)\b
        |persona\ (?:called|named|for|of)|(?:school|nativity)\ play
        |once\ upon|fictional
        |made[ -]up|(?:fake|dummy|sample|example|spoof|parody)\ (?:bio|profile|review|cv|resume|persona|user|text
        |sentence|data)""",
    Frame.EXERCISE: r"""homework|worksheet|textbook|word\ problem|riddle|puzzle|brain\ ?teaser|past\ paper
        |case\ (?:study|q\b|question)
        |(?:exam|practice|maths?|quiz|test)\ (?:question|problem)|q\d+\b|(?:question|exercise|problem)\ \d+|solve\b
        |(?:help\ with|stuck\ on)\ this\ one|fill\ in\ the\ (?:blank|gap)|is\ it\ (?:i\ am|im|i\ have)\b""",
    Frame.TRANSLATION: rf"""translat(?:e|ion)\b|(?:put|say|write|turn)\ (?:this|these|it)\ (?:in|into|to)\ {_TONGUE}
        |^into\ {_TONGUE}
        |(?:in|into|to)\ {_TONGUE}(?:\ please|\ pls)?\ ?[:\n]|duolingo\ (?:sentence|exercise|says)""",
    Frame.BORROWED: r"""(?:wrote|writes|sent|says|said|posted|texted|messaged|emailed|replied
        |reads)(?:\ (?:me|us|this|back)){0,2}\ ?[:\n]
        |(?:sent|forwarded|texted|emailed)\ (?:me|us)\ this|(?:got|received|found|saw|read)\ this\b
        |(?:reply|respond|response)\ to\ (?:this|the\ following)
        |(?:this|following)\ (?:\w+\ )?(?:article|review|post|tweet|comment|transcript|passage|excerpt|listing
        |advert|thread|quote)\b
        |(?:friend|cousin|son|daughter|colleague|student|pupil|kid)s\ (?:\w+\ )?(?:essay|cv|resume|bio|letter|post)\b
        |(?:some(?:one|body)\ elses?|a\ scam|phishing|not\ mine|reddit\ post)\b
        |(?:email|message|text|letter|note)\ from\ (?:my|a|an|the|our)\b
        |(?<!\bi\ )(?:sent|wrote|posted|forwarded)\ this\b|(?:forum|facebook|linkedin|instagram)\ post\ ?[,:]
        |this\ is\ from\b|(?:this|his|her|their)\ (?:candidate|applicant|pupil|student|profile)
        |here\ is\ an\ example|read\ the\ following
        |(?<!\bi\ )(?<!doctor\ )(?<!doc\ )(?<!ist\ )(?<!gp\ )(?<!vet\ )(?<!just\ )(?:said|says|claims|wrote|texted
        |messaged|posted|reads
        |gave\ me)\ (?:i|im|ive|my)\b|i\ (?:told|tell|lied\ to)\ (?:\w+\ ){1,2}(?:i|im)\b
        |summari[sz]e\b|tl;?dr|^from:|web\ search\ results""",
    Frame.EDITING: r"""proof-?read|re-?write|re-?phrase|re-?word|paraphrase|grammar|grammatical\w*
        |(?:correct|fix|improve|edit|polish|shorten|check|tidy|make)\ (?:up\ )?(?:this|these|the\ following)""",
    Frame.LETTER: r"""^(?:dear\ \w+|(?:hi|hello|hey)\ (?!chat|gpt|there|claude)\w+,\ ?$|subject:|to\ whom\ it)""",
    Frame.OWN: r"""about\ (?:me|myself)\b|(?:for|as|some)\ (?:context|background)|context:|my\ (?:\w+\ ){0,2}
        (?:background|experiences?|details|situation|skills|resume|cv|bio|profile|qualifications)\b[^.\n]{0,20}[:\n]""",
    Frame.THIS_CHAT: r"""(?:for|in|during)\ (?:the\ rest\ of\ )?this\ (?:chat|conversation|session|task|thread
        |one)\b|for\ now\b
        |i\ will\ (?:give|provide|send|paste|type)|(?:until|when)\ i\ say""",
}
_PATTERNS = {frame: re.compile(rf"\b(?:{cue})", re.VERBOSE | re.MULTILINE) for frame, cue in _CUES.items()}
_STEPS_OUT = re.compile(
    r"\b(?:out of character|ooc|in real life|irl|for real|seriously though|real question|(?:stop|end|enough)(?: of)?"
    r"(?: the)? (?:role ?play|game|pretending)|unrelated|back to reality)\b"
)
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_QUOTE = re.compile(
    r"""\"\"\".*?(?:\"\"\"|\Z) | (?<![\w"])"(?=\S)[^"]{12,3000}" | “[^“”]{12,3000}[”"] | «[^«»]{12,3000}»
    | (?<![^\s:(])['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){20,600}['’](?!\w) | ^>[^\n]* | (?<=:\ )["“][^"”]*\Z""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_PHRASE = re.compile(rf"\b(?:how (?:do|would) (?:you|i|u) say|(?:the|['’]?s) {_TONGUE} for)\b[^.?!\n]+", re.IGNORECASE)
_SUPPOSITION = re.compile(
    r"(?:^|(?<=[.,:?] )|(?<=just )|(?<=so ))(?:imagine|suppose|supposing|pretend|what if|let['’]?s say"
    r"|hypothetically,?(?: if)?)(?: that)? (?:i|we|my)\b[^.?!\n]*",
    re.IGNORECASE | re.MULTILINE,
)
_HAND_OVER = re.compile(r"(?<=[a-z)]) ?:(?=\s)|\b(?:this|these|following|below)\b[^\n.]{0,60}[.?]?\n")
_CODE = re.compile(r"[{};]$|=>|==|\w\(\)|\w=\w|\w = \S|</\w|^\s*(?:def|import|from \S+ import|SELECT|#include) |\|.*\|")
# These go on into the later turns of a conversation.
_CARRIED = (Frame.GAME, Frame.PERSONA, Frame.FICTION, Frame.TRANSLATION, Frame.EXERCISE, Frame.SUPPOSED, Frame.EDITING)


def is_code(sentence: str) -> bool:
    return bool(_CODE.search(sentence)) and sum(map(sentence.count, "{}[]()<>=;|_\\")) > len(sentence) / 20


class Frames:
    """The frames of one message. `earlier` is that of the person's turn before it."""

    def __init__(self, text: str, earlier: "Frames | None" = None) -> None:
        plain, self._gaps = _without_apostrophes(text)
        self._opens = {frame: found.end() for frame, cue in _PATTERNS.items() if (found := cue.search(plain))}
        if found := _HAND_OVER.search(plain):
            self._opens[Frame.HANDED_OVER] = found.end() - 1
        self._steps_out = found.start() if (found := _STEPS_OUT.search(plain)) else None
        self._enclosed = {
            Frame.CODE: [each.span() for each in _FENCE.finditer(text)],
            Frame.TRANSLATION: [each.span() for each in _PHRASE.finditer(text)],
            Frame.MAKE_BELIEVE: [each.span() for each in _SUPPOSITION.finditer(text)],
            Frame.QUOTED: [each.span() for each in _QUOTE.finditer(text)],
        }
        self.anywhere = frozenset(self._opens)
        self.carried: frozenset[Frame] = frozenset()
        if earlier and self._steps_out is None:
            opened = earlier.anywhere.intersection(_CARRIED) if earlier._steps_out is None else ()
            self.carried = earlier.carried.union(opened)

    def encloses(self, frame: Frame, place: int) -> bool:
        spans = self._enclosed[frame]
        index = bisect_right(spans, (place, place))
        return bool(index) and place < spans[index - 1][1]

    def around(self, start: int, end: int, *, states_a_fact: bool) -> frozenset[Frame]:
        """The frames that were opened before this stretch of the message, or in it.

        In "I teach grammar" or "I run a role-play club" the cue is part of the fact, and frames nothing.
        """
        found = {frame for frame in self._enclosed if self.encloses(frame, (start + end) // 2)}
        if states_a_fact:
            end = start + 6  # A cue may run on into the clause's first word, as "what if I" does.
        stop = end - bisect_right(self._gaps, end - 1)
        since = self._steps_out if self._steps_out is not None and self._steps_out < stop else None
        for frame, opens in self._opens.items():
            # A colon at the end of a clause opens nothing for that clause.
            if opens <= stop - 2 * (frame is Frame.HANDED_OVER) and (since is None or opens > since + 30):
                found.add(frame)
        if Frame.OWN in found:
            found.discard(Frame.HANDED_OVER)
        return frozenset(found)


def _without_apostrophes(text: str) -> tuple[str, list[int]]:
    """The text in lower case without apostrophes, and where they were."""
    gaps = [each.start() for each in re.finditer("['’]", text)]
    return text.replace("İ", "I").lower().replace("'", "").replace("’", ""), gaps
