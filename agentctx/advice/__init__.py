"""What to change: the rules that find it, the plan that joins it, its undo and its follow-up."""
