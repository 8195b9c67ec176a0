"""A GitHub on loopback, with one repository and one pull request.

`state` holds the pull request and GitHub's rules, `graph` and `server` put them on the wire, and `workflow`
sets up what a runner would: a checkout, an event and the variables.
"""
