"""Read GitHub.

An import needs `rest` and `search`. A sync also needs `fixes` and `releases`, and reads its
lists through `graphql` if the site has a token.
"""
