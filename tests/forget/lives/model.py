"""What must be gone and what must remain, as sets of words. Each sentence of a life has a word of its own."""

from dataclasses import dataclass, field

NOTES, BOARD = "notes", "board"


@dataclass
class Space:
    """A line is a word with where it stands: a conversation's id, NOTES or BOARD."""

    lines: set = field(default_factory=set)
    tasks: dict = field(default_factory=dict)  # The import that brought each line, also once it is cut.
    barred: set = field(default_factory=set)  # Words, lines and ids of conversations that nothing may bring back.
    free: set = field(default_factory=set)  # Words of which nothing is promised, should they be imported again.
    maybe: set = field(default_factory=set)  # Lines that the last step was free to keep or not.
    # Lines that a merge was free to keep or not. It may also have put them out of sight, behind a copy that was cut.
    unsettled: set = field(default_factory=set)

    @property
    def words(self):
        return {word for _, word in self.lines}

    @property
    def chats(self):
        return {place for place, _ in self.tasks}

    def take_in(self, key, words, task):
        for word in words if key not in self.barred else ():
            self.tasks.setdefault((key, word), task)
            if self.barred.isdisjoint([word, (key, word)]) and (key, word) not in self.lines:
                (self.maybe if word in self.free else self.lines).add((key, word))

    def take_in_export(self, then, task):
        """`then` is this space as it was exported."""
        self.free |= {word for _, word in (then.tasks.keys() - then.lines) | (self.tasks.keys() - self.lines)}
        for place, word in then.tasks.keys() | then.lines:
            if place not in (NOTES, BOARD):
                self.take_in(place, [word], task)
            elif word not in self.barred and (place, word) not in self.lines:
                self.maybe.add((place, word))

    def forget(self, words, *, bar):
        if bar:
            self._close()
            self.barred |= words - self.free
        self.lines = {line for line in self.lines if line[1] not in words}
        self.unsettled = {line for line in self.unsettled if line[1] not in words}

    def _close(self):
        """A message that is cut for good no longer takes back what was cut from it before."""
        self.free |= {word for _, word in self.tasks.keys() - self.lines} - self.barred

    def forget_chat(self, key, words, *, bar):
        """`words` are those of the conversation, which its branches lose too."""
        self.forget(words, bar=bar)
        self.drop({key})
        self.barred |= {key} if bar else set()

    def forget_import(self, task, *, bar):
        brought = {line for line, by in self.tasks.items() if by == task}
        whole = {place for place, _ in brought} - {place for place, _ in self.tasks.keys() - brought}
        if bar:
            self._close()
        self.lines -= brought
        if bar:
            # Its words may come again with a conversation of another import that has them too.
            self.free |= {word for _, word in brought} & self.words
            self.barred |= whole | brought | ({word for _, word in brought} - self.free)
        self.drop(whole)

    def undo(self, task):
        self._drop({line for line, by in self.tasks.items() if by == task})

    def drop(self, chats):
        self._drop({line for line in self.tasks if line[0] in chats})

    def _drop(self, lines):
        self.lines -= lines
        self.barred -= lines
        self.tasks = {line: by for line, by in self.tasks.items() if line not in lines}

    def meet(self, other):
        """What a merge with another space takes from this one."""
        self._close()
        other._close()
        self.free |= self.words & (other.barred | other.free)
        self.drop(other.barred)
        self.lines = {line for line in self.lines if line[1] not in other.barred}
        self.maybe = {line for line in self.lines if line[1] in other.free}
        self.lines -= self.maybe
        self.unsettled = set(self.maybe)

    def part(self):
        """While two spaces were one, a line of either could not be told from the other's."""
        self.maybe, self.unsettled = self.unsettled, set()
        self.lines -= self.maybe
