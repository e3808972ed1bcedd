"""Finding things again: memories, and the history behind them."""
