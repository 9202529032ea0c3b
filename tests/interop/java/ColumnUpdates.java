import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.types.RowType;

/** Data evolution: new files that hold some columns of rows which the table already has. */
final class ColumnUpdates {
    private ColumnUpdates() {}

    static Object update(Request request) throws Exception {
        RowType type = request.table().rowType().projectByPaths(request.texts("columns"));
        BatchWriteBuilder builder = request.table().newBatchWriteBuilder();
        try (BatchTableWrite write = builder.newWrite().withWriteType(type);
                BatchTableCommit commit = builder.newCommit()) {
            for (JsonNode row : request.get("rows")) {
                write.write(Values.row(row, type));
            }
            List<CommitMessage> messages = write.prepareCommit();
            Map<List<String>, Long> ends = new HashMap<>();
            long first = request.get("first_row_id").asLong();
            for (CommitMessage message : messages) {
                List<DataFileMeta> files = ((CommitMessageImpl) message).newFilesIncrement().newFiles();
                files.replaceAll(file -> file.assignFirstRowId(
                        first + ends.merge(file.writeCols(), file.rowCount(), Long::sum) - file.rowCount()));
            }
            commit.commit(messages);
        }
        return null;
    }
}
