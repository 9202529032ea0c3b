import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.append.AppendCompactCoordinator;
import org.apache.paimon.append.AppendCompactTask;
import org.apache.paimon.crosspartition.GlobalIndexAssigner;
import org.apache.paimon.crosspartition.IndexBootstrap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.index.BucketAssigner;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.index.SimpleHashBucketAssigner;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.operation.BaseAppendFileStoreWrite;
import org.apache.paimon.reader.RecordReaderIterator;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.RowPartitionKeyExtractor;
import org.apache.paimon.types.RowKind;

/** Operations that commit. They also do the part that an engine such as Flink would: route rows and plan compaction. */
final class Writes {
    private static final String USER = "driver";

    private Writes() {}

    static Object write(Request request) throws Exception {
        Table table = request.table();
        List<InternalRow> rows = new ArrayList<>();
        for (int i = 0; i < request.get("rows").size(); i++) {
            GenericRow row = Values.row(request.get("rows").get(i), table.rowType());
            row.setRowKind(RowKind.fromShortString(request.get("kinds").path(i).asText("+I")));
            rows.add(row);
        }
        commitRows(request, table, rows);
        return null;
    }

    /** Writes the rows as one commit, which replaces rows if the request names an "overwrite" partition. */
    static void commitRows(Request request, Table table, Iterable<InternalRow> rows) throws Exception {
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        if (request.has("overwrite")) {
            builder.withOverwrite(request.pairs("overwrite"));
        }
        try (BatchTableWrite write = builder.newWrite().withIOManager(request.scratch())) {
            if (table instanceof FileStoreTable stored && stored.bucketMode() == BucketMode.HASH_DYNAMIC) {
                BucketAssigner assigner = assigner(stored, request.has("overwrite"));
                RowPartitionKeyExtractor keys = new RowPartitionKeyExtractor(stored.schema());
                for (InternalRow row : rows) {
                    write.write(row, assigner.assign(keys.partition(row), keys.trimmedPrimaryKey(row).hashCode()));
                }
            } else if (table instanceof FileStoreTable stored && stored.bucketMode() == BucketMode.KEY_DYNAMIC) {
                for (Map.Entry<InternalRow, Integer> placed : placeAcrossPartitions(request, stored, rows)) {
                    write.write(placed.getKey(), placed.getValue());
                }
            } else {
                for (InternalRow row : rows) {
                    write.write(row);
                }
            }
            commit(builder, write.prepareCommit());
        }
    }

    /** The records that Paimon's index of all keys makes of the rows, each with its bucket. */
    private static List<Map.Entry<InternalRow, Integer>> placeAcrossPartitions(
            Request request, FileStoreTable table, Iterable<InternalRow> rows) throws Exception {
        List<Map.Entry<InternalRow, Integer>> placed = new ArrayList<>();
        InternalRowSerializer copier = new InternalRowSerializer(table.rowType());
        try (GlobalIndexAssigner assigner = new GlobalIndexAssigner(table);
                RecordReaderIterator<InternalRow> keys =
                        new RecordReaderIterator<>(new IndexBootstrap(table).bootstrap(1, 0))) {
            assigner.open(
                    0, null, request.scratch(), 1, 0, (row, bucket) -> placed.add(Map.entry(copier.copy(row), bucket)));
            while (keys.hasNext()) {
                assigner.bootstrapKey(keys.next());
            }
            assigner.endBoostrap(false);
            for (InternalRow row : rows) {
                assigner.processInput(row);
            }
        }
        return placed;
    }

    /** An overwrite forgets the old assignments; any other write starts from the table's hash index. */
    private static BucketAssigner assigner(FileStoreTable table, boolean overwrite) {
        CoreOptions options = table.coreOptions();
        long targetRows = options.dynamicBucketTargetRowNum();
        int maxBuckets = options.dynamicBucketMaxBuckets();
        if (overwrite) {
            return new SimpleHashBucketAssigner(1, 0, targetRows, maxBuckets);
        }
        return new HashBucketAssigner(
                table.snapshotManager(), USER, table.store().newIndexFileHandler(), 1, 1, 0, targetRows, maxBuckets);
    }

    static Object compact(Request request) throws Exception {
        FileStoreTable table = request.dataTable().copy(Map.of("write-only", "false"));
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        if (table.bucketMode() == BucketMode.BUCKET_UNAWARE) {
            commit(builder, compactUnbucketed(table.copy(Map.of("compaction.min.file-num", "2"))));
            return null;
        }
        try (BatchTableWrite write = builder.newWrite().withIOManager(request.scratch())) {
            for (BucketEntry entry : table.newSnapshotReader().bucketEntries()) {
                write.compact(entry.partition(), entry.bucket(), request.get("full").asBoolean());
            }
            commit(builder, write.prepareCommit());
        }
        return null;
    }

    private static List<CommitMessage> compactUnbucketed(FileStoreTable table) throws Exception {
        List<CommitMessage> messages = new ArrayList<>();
        BaseAppendFileStoreWrite write = (BaseAppendFileStoreWrite) table.store().newWrite(USER);
        try {
            for (AppendCompactTask task : new AppendCompactCoordinator(table, false).run()) {
                messages.add(task.doCompact(table, write));
            }
        } finally {
            write.close();
        }
        return messages;
    }

    private static void commit(BatchWriteBuilder builder, List<CommitMessage> messages) throws Exception {
        try (BatchTableCommit commit = builder.newCommit()) {
            commit.commit(messages);
        }
    }
}
