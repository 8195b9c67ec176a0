"""Where to look first: the order of the added lines, and the risk of the whole change."""
