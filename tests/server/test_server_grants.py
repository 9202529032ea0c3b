"""What a grant covers and shows, who may give it, and how users come and go."""

import pytest

from support.served import resource, route
from support.served_tables import create, create_table, pages, renaming, set_option, unique

KINDS = ["table", "view", "function"]


@pytest.mark.parametrize("kind", KINDS)
def test_listings_show_only_what_the_caller_may_see(server, db, user, kind):
    name, token = user
    for inner in "abcde":
        create(server, kind, f"{db}.{inner}")
    assert server("GET", "databases", token=token)["databases"] == []
    for inner in "bd":
        server.grant(name, "SELECT", f"{db}.{inner}", kind)

    def details():
        return [item["name"] for item in server("GET", f"databases/{db}/{kind}-details", token=token)[f"{kind}Details"]]

    assert server("GET", "databases", token=token)["databases"] == [db]
    assert pages(server, f"databases/{db}/{kind}s", f"{kind}s", 1, token) == [["b"], ["d"]]
    assert server("GET", f"{kind}s", token=token)[f"{kind}s"] == [{"database": db, "object": inner} for inner in "bd"]
    assert details() == ["b", "d"]
    server.grant(name, "LIST", db)
    assert server("GET", f"databases/{db}/{kind}s", token=token)[f"{kind}s"] == list("abcde")
    assert details() == ["b", "d"]
    server("GET", f"databases/{db}/{kind}s/a", token=token, status=403)


def test_a_stranger_cannot_tell_which_tables_exist(server, db, user):
    create_table(server, f"{db}.real")
    real, fake = (server("GET", route(f"{db}.{inner}"), token=user[1], status=403) for inner in ("real", "fake"))
    assert str(real).replace("real", "fake") == str(fake)


def test_describing_gives_neither_keys_nor_snapshots(server, db, user):
    create_table(server, f"{db}.t")
    server.grant(user[0], "DESCRIBE", f"{db}.t")
    server("GET", route(f"{db}.t"), token=user[1])
    for rest in ("token", "snapshots", "partitions", "tags"):
        server("GET", f"{route(f'{db}.t')}/{rest}", token=user[1], status=403)


def test_a_grant_covers_branches_follows_a_rename_and_ends_with_the_table(server, db, user):
    name, token = user
    create_table(server, f"{db}.t")
    server("POST", f"{route(f'{db}.t')}/branches", {"branch": "side"})
    server("GET", route(f"{db}.t$branch_side"), token=token, status=403)
    server.grant(name, "SELECT", f"{db}.t")
    server("GET", route(f"{db}.t$branch_side"), token=token)
    server("POST", "tables/rename", renaming(f"{db}.t", f"{db}.u"))
    create_table(server, f"{db}.t")
    server("GET", route(f"{db}.u"), token=token)
    server("GET", route(f"{db}.t"), token=token, status=403)
    server("DELETE", route(f"{db}.u"))
    create_table(server, f"{db}.u")
    server("GET", route(f"{db}.u"), token=token, status=403)


def test_a_creator_owns_only_what_they_made(server, db, user):
    name, token = user
    create_table(server, f"{db}.theirs")
    server.grant(name, "CREATETABLE", db)
    create_table(server, f"{db}.mine", token=token)
    create(server, "view", f"{db}.v", token=token, status=403)
    assert server("GET", route(f"{db}.mine"), token=token)["owner"] == name
    server("POST", route(f"{db}.mine"), set_option("k", "v"), token)
    server("GET", route(f"{db}.theirs"), token=token, status=403)
    create_table(server, f"{db}.theirs", token=token, status=409)
    server("POST", "tables/rename", renaming(f"{db}.mine", f"{db}.theirs"), token, 409)


def test_creating_a_database_if_missing_works_for_whoever_sees_it(server, db, user):
    server("POST", "databases", {"name": db}, user[1], 403)
    server.grant(user[0], "CREATETABLE", db)
    server("POST", "databases", {"name": db}, user[1], 409)
    server.cenote(user[1]).create(f"{db}.t", "id INT")


def test_a_table_cannot_be_taken_by_moving_it_into_ones_own_database(server, db, user):
    (name, token), own = user, unique()
    create_table(server, f"{db}.t")
    server.grant(name, "CREATEDATABASE")
    server("POST", "databases", {"name": own}, token)
    for access in ("ALTER", "DROP", "GRANT"):
        server("POST", "tables/rename", renaming(f"{db}.t", f"{own}.t"), token, 403)
        server.grant(name, access, f"{db}.t")
    server("POST", "tables/rename", renaming(f"{db}.t", "default.taken"), token, 403)
    server("POST", "tables/rename", renaming(f"{db}.t", f"{own}.t"), token)


def test_nobody_grants_more_than_they_have(server, db, user):
    (name, token), friend = user, unique()
    friends_token = server.add_user(friend)
    create_table(server, f"{db}.t")
    server.grant(name, "GRANT", f"{db}.t")
    server.grant(name, "SELECT", f"{db}.t")

    def give(access, target, status):
        body = {"principal": friend, "access": access, "resource": resource(target)}
        server("POST", "permissions/grant", body, token, status)

    for access, target in [("UPDATE", f"{db}.t"), ("ALL", f"{db}.t"), ("SELECT", f"{db}.*"), ("SELECT", "*")]:
        give(access, target, 403)
    give("SELECT", f"{db}.t", 200)
    assert [item["principal"] for item in server("GET", "permissions", token=friends_token)["permissions"]] == [friend]
    assert len(server("GET", "permissions", token=token)["permissions"]) == 3


def test_a_grant_ends_at_its_time(server, db, user):
    body = {"principal": user[0], "access": "DESCRIBE", "resource": resource(db)}
    for time, status in [("2999-01-01T00:00:00Z", 200), ("2001-01-01T00:00:00Z", 403)]:
        server("POST", "permissions/grant", body | {"expireTime": time})
        server("GET", f"databases/{db}", token=user[1], status=status)


def test_a_later_user_of_the_same_name_inherits_nothing(server, db, user):
    name, token = user
    server.grant(name, "CREATETABLE", db)
    create_table(server, f"{db}.t", token=token)
    server("DELETE", f"cenote/users/{name}")
    token = server.add_user(name)
    server("GET", route(f"{db}.t"), token=token, status=403)
    server("GET", f"databases/{db}", token=token, status=403)


def test_users_and_grants_by_command(server, db):
    admin, name = server.cenote(), unique()
    create_table(server, f"{db}.t")
    token = admin.rows("user", "add", name)[0]["token"]
    assert "SELECT" in server.cenote(token)("grant", "add", name, "read", f"{db}.*", status=1).stderr
    admin("grant", "add", name, "read,alter", f"{db}.*")
    assert len(admin.rows("grant", "list", name)) == 2
    assert server.cenote(token).count(f"{db}.t") == 0
    rotated = server.cenote(token).rows("user", "rotate", name)[0]["token"]
    server("GET", route(f"{db}.t"), token=token, status=401)
    server("GET", route(f"{db}.t"), token=rotated)
    listed = admin("user", "list").stdout
    assert name in listed
    assert rotated not in listed
    admin("grant", "revoke", name, "read,alter", f"{db}.*")
    server("GET", route(f"{db}.t"), token=rotated, status=403)
    admin("user", "revoke", name)
    server("GET", "databases", token=rotated, status=401)
    assert "always exists" in admin("user", "revoke", "admin", status=1).stderr
