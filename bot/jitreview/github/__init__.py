"""The GitHub Action: what an event asks for, and one review and one summary on a pull request."""
