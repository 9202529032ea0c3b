import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeJsonParser;
import org.apache.paimon.types.RowKind;

/** The requests that the oldest release answers, in its own API. */
final class Operations {
    static final Map<String, Driver.Operation> BY_NAME = Map.of(
            "create", Operations::create,
            "alter", Operations::alter,
            "write", Operations::write,
            "read", Operations::read);

    private Operations() {}

    private static Object create(Request request) throws Exception {
        List<DataField> fields = new ArrayList<>();
        request.get("fields").forEach(field -> fields.add(DataTypeJsonParser.parseDataField(field)));
        Schema schema = new Schema(
                fields, request.texts("partition_by"), request.texts("primary_key"), request.pairs("options"), "");
        request.catalog().createDatabase(request.identifier().getDatabaseName(), true);
        request.catalog().createTable(request.identifier(), schema, false);
        return null;
    }

    private static Object alter(Request request) throws Exception {
        for (JsonNode change : request.get("changes")) {
            String name = change.get(1).asText();
            JsonNode argument = change.path(2);
            SchemaChange parsed = switch (change.get(0).asText()) {
                case "add-column" -> SchemaChange.addColumn(name, DataTypeJsonParser.parseDataType(argument));
                case "set-type" -> SchemaChange.updateColumnType(name, DataTypeJsonParser.parseDataType(argument));
                case "rename-column" -> SchemaChange.renameColumn(name, argument.asText());
                case "drop-column" -> SchemaChange.dropColumn(name);
                default -> throw new IllegalArgumentException("unknown change " + change);
            };
            request.catalog().alterTable(request.identifier(), List.of(parsed), false);
        }
        return null;
    }

    private static Object write(Request request) throws Exception {
        Table table = request.table();
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        try (BatchTableWrite write = builder.newWrite();
                BatchTableCommit commit = builder.newCommit()) {
            int index = 0;
            for (JsonNode json : request.get("rows")) {
                GenericRow row = Values.row(json, table.rowType());
                String kind = request.get("kinds").path(index++).asText("+I");
                row.setRowKind(RowKind.values()[List.of("+I", "-U", "+U", "-D").indexOf(kind)]);
                write.write(row);
            }
            commit.commit(write.prepareCommit());
        }
        return null;
    }

    private static Object read(Request request) throws Exception {
        Table table = request.table();
        ReadBuilder builder = table.newReadBuilder();
        List<Object> rows = new ArrayList<>();
        try (RecordReader<InternalRow> reader = builder.newRead().createReader(builder.newScan().plan())) {
            reader.forEachRemaining(row -> rows.add(Values.json(row, table.rowType())));
        }
        return rows;
    }
}
