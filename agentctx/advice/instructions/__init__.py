"""Instruction files: what each section costs, and moving those that few sessions need.

`files` finds them and `sections` divides them. `concerns` says what a section is about, `orders`
what in it has to stay, and `homes` where it could go. `survey` puts that beside the sessions.
`moving` changes the files, and `restoring` changes them back.
"""
