import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.Table;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeJsonParser;

/** Operations on what a table is: its schema, tags and branches. Types arrive in the JSON form of a schema file. */
final class Definitions {
    private Definitions() {}

    static Object create(Request request) throws Exception {
        Schema.Builder schema = Schema.newBuilder();
        for (JsonNode field : request.get("fields")) {
            schema.column(field.get("name").asText(), type(field.get("type")));
        }
        schema.primaryKey(request.texts("primary_key"));
        schema.partitionKeys(request.texts("partition_by"));
        schema.options(request.pairs("options"));
        request.catalog().createDatabase(request.identifier().getDatabaseName(), true);
        request.catalog().createTable(request.identifier(), schema.build(), false);
        return null;
    }

    static Object schema(Request request) throws Exception {
        Table table = request.table();
        return Map.of(
                "columns", table.rowType().getFields().stream().map(field -> field.asSQLString()).toList(),
                "primary_key", table.primaryKeys(),
                "partition_by", table.partitionKeys());
    }

    static Object alter(Request request) throws Exception {
        List<SchemaChange> changes = new ArrayList<>();
        request.get("changes").forEach(change -> changes.add(change(change)));
        request.catalog().alterTable(request.identifier(), changes, false);
        return null;
    }

    static Object tag(Request request) throws Exception {
        if (request.has("snapshot")) {
            request.table().createTag(request.text("name"), request.get("snapshot").asLong());
        } else {
            request.table().createTag(request.text("name"));
        }
        return null;
    }

    static Object branch(Request request) throws Exception {
        if (request.has("tag")) {
            request.table().createBranch(request.text("name"), request.text("tag"));
        } else {
            request.table().createBranch(request.text("name"));
        }
        return null;
    }

    /** A change is [verb, name, argument], with the verbs of `cenote alter`. A dotted name is a nested field. */
    private static SchemaChange change(JsonNode change) {
        String name = change.get(1).asText();
        String[] path = name.split("\\.");
        JsonNode argument = change.path(2);
        return switch (change.get(0).asText()) {
            case "add-column" -> SchemaChange.addColumn(path, type(argument), null, null);
            case "drop-column" -> SchemaChange.dropColumn(path);
            case "rename-column" -> SchemaChange.renameColumn(path, argument.asText());
            case "set-type" -> SchemaChange.updateColumnType(path, type(argument), true);
            case "set" -> SchemaChange.setOption(name, argument.asText());
            case "unset" -> SchemaChange.removeOption(name);
            default -> throw new IllegalArgumentException("unknown change " + change);
        };
    }

    private static DataType type(JsonNode json) {
        return DataTypeJsonParser.parseDataType(json, new AtomicInteger(-1));
    }
}
