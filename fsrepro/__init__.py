"""Feature selection for mixed-type tables, and three papers reproduced with it."""
