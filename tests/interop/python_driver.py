"""PyPaimon or pypaimon-rust as a long-lived process: `python_driver.py pypaimon|rust`, in the peers' environment.

Each line of input is a JSON request and gets one line in reply. tests/support/peers.py is the other end.
"""

import json
import os
import sys
import traceback

import pyarrow as pa
from pypaimon import CatalogFactory, Schema
from pypaimon.schema.data_types import DataField, DataTypeParser, PyarrowFieldParser
from pypaimon.schema.schema_change import SchemaChange
from pypaimon_rust.datafusion import PaimonCatalog, SQLContext

from support.arrow_rows import decode, from_arrow, to_arrow


def python_table(request):
    table = CatalogFactory.create(request["catalog"]).get_table(request["table"])
    return table.copy(request["options"]) if request["options"] else table


def arrow_schema(request):
    return PyarrowFieldParser.from_paimon_schema(python_table(request).fields)


def input_batch(request):
    if request["kinds"]:
        raise NotImplementedError("only the Java driver writes row kinds")
    return to_arrow(request["rows"], arrow_schema(request))


def literals(request):
    schema = arrow_schema(request)
    kinds = {name: schema.field(name).type for name in request["equals"]}
    return {name: pa.scalar(decode(request["equals"][name], kind), kind).as_py() for name, kind in kinds.items()}


class PyPaimon:
    def create(self, request):
        catalog = CatalogFactory.create(request["catalog"])
        fields = [DataField.from_dict(field) for field in request["fields"]]
        schema = Schema(fields, request["partition_by"], request["primary_key"], request["options"])
        catalog.create_database(request["table"].split(".")[0], True)
        catalog.create_table(request["table"], schema, False)

    def write(self, request):
        builder = python_table(request).new_batch_write_builder()
        if request["overwrite"] is not None:
            builder = builder.overwrite(request["overwrite"])
        write, commit = builder.new_write(), builder.new_commit()
        write.write_arrow_batch(input_batch(request))
        commit.commit(write.prepare_commit())
        write.close()
        commit.close()

    def read(self, request):
        builder = python_table(request).new_read_builder()
        if request["equals"]:
            make = builder.new_predicate_builder()
            tests = [
                make.is_null(c) if value is None else make.equal(c, value) for c, value in literals(request).items()
            ]
            builder = builder.with_filter(make.and_predicates(tests))
        if request["columns"]:
            builder = builder.with_projection(request["columns"])
        return from_arrow(builder.new_read().to_arrow(builder.new_scan().plan().splits()))

    def alter(self, request):
        makers = {
            "add-column": lambda name, kind: SchemaChange.add_column(name, DataTypeParser.parse_data_type(kind)),
            "rename-column": SchemaChange.rename_column,
            "set": SchemaChange.set_option,
        }
        changes = [makers[verb](*arguments) for verb, *arguments in request["changes"]]
        CatalogFactory.create(request["catalog"]).alter_table(request["table"], changes)

    def tag(self, request):
        python_table(request).create_tag(request["name"], request["snapshot"])

    def branch(self, request):
        CatalogFactory.create(request["catalog"]).create_branch(request["table"], request["name"], request["tag"])

    def fast_forward(self, request):
        CatalogFactory.create(request["catalog"]).fast_forward(request["table"], request["name"])

    def rollback(self, request):
        python_table(request).rollback_to(request["snapshot"])


class Rust:
    # Its catalog has no call that creates a table, and its SQL cannot spell every type.
    create = PyPaimon.create

    def table(self, request):
        return PaimonCatalog(request["catalog"]).get_table(request["table"])

    def write(self, request):
        table = self.table(request)
        if request["options"]:
            schema = json.loads(python_table(request).table_schema.to_json())
            table = table.copy_with_resolved_schema(json.dumps(schema))
        builder = table.new_batch_write_builder()
        if request["overwrite"] is not None:
            builder = builder.with_overwrite(request["overwrite"])
        write, commit = builder.new_write(), builder.new_commit()
        write.write_arrow(input_batch(request))
        commit.commit(write.prepare_commit())
        write.close()
        commit.close()

    def read(self, request):
        builder = self.table(request).new_read_builder(request["options"])
        if request["equals"]:
            tests = [
                {"method": "isNull", "field": name, "literals": []}
                if value is None
                else {"method": "equal", "field": name, "literals": [value]}
                for name, value in literals(request).items()
            ]
            builder = builder.with_filter({"method": "and", "children": tests})
        if request["columns"]:
            builder = builder.with_projection(request["columns"])
        batches = builder.new_read().read(builder.new_scan().plan().splits())
        return [row for batch in batches for row in from_arrow(batch)]

    def sql(self, request):
        context = SQLContext()
        context.register_catalog("lake", request["catalog"], request["table"].split(".")[0])
        return [row for batch in context.sql(request["statement"]) for row in from_arrow(batch)]


def main():
    peer = {"pypaimon": PyPaimon, "rust": Rust}[sys.argv[1]]()
    # Whatever a library prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = {"result": getattr(peer, request["op"])(request)}
        except Exception:
            reply = {"error": traceback.format_exc()}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
