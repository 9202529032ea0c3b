"""A small table for the tests of the command, and a way to see that nothing changed."""

ORDERS_CSV = "id,region,total\n1,eu,10.50\n2,us,200.00\n3,eu,\n"
ORDERS_SCHEMA = "id BIGINT, region STRING, total DECIMAL(9, 2)"


def make_orders(cenote, *flags):
    """Makes shop.orders from orders.csv, in one commit, and returns its name."""
    (cenote.folder / "orders.csv").write_text(ORDERS_CSV)
    cenote("write", "shop.orders", "orders.csv", "--create", "--schema", ORDERS_SCHEMA, *flags)
    return "shop.orders"


def ids(cenote, table, *flags):
    return sorted(row["id"] for row in cenote.rows("read", table, *flags))


def tree(folder):
    """Every file under the folder with its content, and every directory with None."""
    return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}
