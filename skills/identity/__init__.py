"""Who people are: joining, accounts, linking, merging and spaces."""
