"""The `hearthkeep` command."""

import gc


def main() -> None:
    # What is imported lives as long as the process. Searching it for garbage, now and at exit, only slows a command.
    gc.disable()
    from bot import command_line

    command_line.load_commands()
    gc.freeze()
    gc.enable()
    command_line.run_and_exit()
