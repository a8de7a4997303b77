"""Regret studies: strategies x budgets x positions x repeats, against an oracle."""
