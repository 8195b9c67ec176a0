"""The part of GitHub's GraphQL schema that a reviewer needs, run by a real GraphQL engine."""

from graphql import GraphQLError, build_schema, graphql_sync

from fake_github.state import NUMBER, Refusal, checked

SCHEMA = build_schema("""
type Query { repository(owner: String!, name: String!): Repository }
type Repository { pullRequest(number: Int!): PullRequest }
type PullRequest {
  headRefOid: String!
  comments(first: Int!, after: String): Comments!
  reviews(first: Int!, after: String): Reviews
  reviewThreads(first: Int!, after: String): Threads!
}
type PageInfo { hasNextPage: Boolean!, endCursor: String }
type Comments { pageInfo: PageInfo!, nodes: [Comment] }
type Reviews { pageInfo: PageInfo!, nodes: [Review] }
type Threads { pageInfo: PageInfo!, nodes: [Thread] }
type ThreadComments { pageInfo: PageInfo!, nodes: [ThreadComment] }
type Comment { id: ID!, body: String!, viewerDidAuthor: Boolean! }
type Review { id: ID!, body: String!, viewerDidAuthor: Boolean!, state: String! }
type Thread { id: ID!, path: String!, isResolved: Boolean!, comments(first: Int!): ThreadComments! }
type ThreadComment { id: ID!, body: String!, viewerDidAuthor: Boolean!, state: String!, url: String! }

type Mutation {
  updateIssueComment(input: UpdateIssueCommentInput!): Payload
  updatePullRequestReviewComment(input: UpdatePullRequestReviewCommentInput!): Payload
  resolveReviewThread(input: ResolveReviewThreadInput!): Payload
  deletePullRequestReview(input: DeletePullRequestReviewInput!): Payload
}
type Payload { clientMutationId: String }
input UpdateIssueCommentInput { id: ID!, body: String! }
input UpdatePullRequestReviewCommentInput { pullRequestReviewCommentId: ID!, body: String! }
input ResolveReviewThreadInput { threadId: ID! }
input DeletePullRequestReviewInput { pullRequestReviewId: ID! }
""")
ERROR_TYPES = {403: "FORBIDDEN", 404: "NOT_FOUND", 422: "UNPROCESSABLE"}


def execute(pull, account, pull_url, request):
    """Whatever goes wrong, GraphQL answers 200 and lists it under `errors`."""
    root = Root(pull, account, pull_url)
    result = graphql_sync(SCHEMA, request["query"], root, variable_values=request.get("variables"))
    errors = [
        {"type": ERROR_TYPES[cause.status], "message": cause.answer["message"]}
        if isinstance(cause := error.original_error, Refusal)
        else {"message": error.message}
        for error in result.errors or []
    ]
    return {"data": result.data, **({"errors": errors} if errors else {})}


def connection(nodes):
    def page(_info, first, after=None):
        if first > 100:
            raise GraphQLError("a page holds at most 100 records")
        start = int(after or 0)
        part = nodes[start : start + first]
        cursor = str(start + len(part)) if part else None
        return {"nodes": part, "pageInfo": {"hasNextPage": start + first < len(nodes), "endCursor": cursor}}

    return page


def find(things, kind, node_id):
    for thing in things:
        if node_id == f"{kind}_{thing.id}":
            return thing
    raise Refusal(404, f"Could not resolve to a node with the global id of '{node_id}'")


class Root:
    def __init__(self, pull, account, pull_url):
        self.pull, self.account, self.pull_url = pull, account, pull_url

    def repository(self, _info, owner, name):
        if f"/{owner}/{name}/pull/" not in self.pull_url:
            raise Refusal(404, "Could not resolve to a Repository")
        return {"pullRequest": self._pull_request}

    def _pull_request(self, _info, number):
        self.account.need("pull-requests", "read")
        if number != NUMBER:
            raise Refusal(404, "Could not resolve to a PullRequest")
        pull = self.pull
        reviews = [review for review in pull.reviews if self._sees(review)]
        return {
            "headRefOid": pull.head,
            "comments": connection([self._node("IC", comment) for comment in pull.comments]),
            "reviews": connection([self._node("PRR", review, state=review.state) for review in reviews]),
            "reviewThreads": connection([self._thread(t) for t in pull.threads if self._sees(t.review)]),
        }

    def _sees(self, review):
        return review.state != "PENDING" or review.author == self.account.login

    def _node(self, kind, comment, **more):
        is_mine = comment.author == self.account.login
        return {"id": f"{kind}_{comment.id}", "body": comment.body, "viewerDidAuthor": is_mine, **more}

    def _thread(self, thread):
        state = "PENDING" if thread.review.state == "PENDING" else "SUBMITTED"
        first = self._node("PRRC", thread, state=state, url=f"{self.pull_url}#discussion_r{thread.id}")
        return {
            "id": f"PRRT_{thread.id}",
            "path": thread.path,
            "isResolved": thread.resolved,
            "comments": connection([first]),
        }

    def updateIssueComment(self, _info, input):
        self.account.need("pull-requests", "write")
        find(self.pull.comments, "IC", input["id"]).body = checked(input["body"])
        return {}

    def updatePullRequestReviewComment(self, _info, input):
        self.account.need("pull-requests", "write")
        find(self.pull.threads, "PRRC", input["pullRequestReviewCommentId"]).body = checked(input["body"])
        return {}

    def resolveReviewThread(self, _info, input):
        self.account.need("contents", "write")
        find(self.pull.threads, "PRRT", input["threadId"]).resolved = True
        return {}

    def deletePullRequestReview(self, _info, input):
        self.account.need("pull-requests", "write")
        self.pull.delete_review(find(self.pull.reviews, "PRR", input["pullRequestReviewId"]))
        return {}
