"""A game against three bots: from the first deal, or on from a decision of a review."""
