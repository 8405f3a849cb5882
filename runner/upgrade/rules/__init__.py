"""The porting rules. ``engine.RULES`` gives their order and their releases."""
