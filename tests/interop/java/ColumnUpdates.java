import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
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

    /** Gives an unpartitioned table's oldest data file a deletion vector. */
    static Object deleteRows(Request request) throws Exception {
        FileStoreTable table = request.dataTable();
        DataFileMeta oldest = table.store().newScan().plan().files().stream()
                .map(ManifestEntry::file)
                .filter(file -> !file.fileName().endsWith(".blob"))
                .min(Comparator.comparingLong(DataFileMeta::maxSequenceNumber))
                .orElseThrow();
        BitmapDeletionVector vector = new BitmapDeletionVector();
        request.get("positions").forEach(position -> vector.delete(position.asLong()));
        BaseAppendDeleteFileMaintainer vectors = BaseAppendDeleteFileMaintainer.forUnawareAppend(
                table.store().newIndexFileHandler(), table.snapshotManager().latestSnapshot(), BinaryRow.EMPTY_ROW);
        vectors.notifyNewDeletionVector(oldest.fileName(), vector);
        DataIncrement added =
                DataIncrement.indexIncrement(vectors.persist().stream().map(IndexManifestEntry::indexFile).toList());
        try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
            commit.commit(List.of(
                    new CommitMessageImpl(BinaryRow.EMPTY_ROW, 0, -1, added, CompactIncrement.emptyIncrement())));
        }
        return null;
    }
}
