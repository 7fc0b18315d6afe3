"""Kilo, a fork of OpenCode 1. Its modules hold only what differs from that."""
