import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FormatReaderContext;
import org.apache.paimon.format.FormatWriter;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.WriteSelector;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;

/**
 * The jobs of bench/engines, on as many threads as the other contenders get. A timed read only walks its rows and keeps
 * none, which is less work than building Arrow columns.
 */
final class Benchmark {
    private static final FileFormat PARQUET = FileFormat.fromIdentifier("parquet", new Options());
    private static final LocalFileIO FILES = LocalFileIO.create();

    private static String loadedPath = "";
    private static List<BinaryRow> loadedRows;

    private Benchmark() {}

    static Object run(Request request) throws Exception {
        JsonNode job = request.get("job");
        String op = job.get("op").asText();
        if (op.equals("write") || op.equals("commit")) {
            load(job.get("source").asText(), request.dataTable().rowType());
        }
        long start = System.nanoTime();
        long count = 0;
        switch (op) {
            case "read" -> count = read(request, job);
            case "plan" -> count = readBuilder(request, job).dropStats().newScan().plan().splits().stream().mapToLong(Split::rowCount).sum();
            case "write" -> write(request);
            case "compact" -> compact(request);
            case "commit" -> count = commitEachRow(request, start + (long) (job.get("seconds").asDouble() * 1e9));
            default -> throw new IllegalArgumentException("no job is named " + op);
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        String version = String.valueOf(Split.class.getPackage().getImplementationVersion());
        return Map.of("seconds", seconds, "version", version, "count", count);
    }

    private static ReadBuilder readBuilder(Request request, JsonNode job) throws Exception {
        FileStoreTable table = request.dataTable().copy(Map.of("read.batch-size", "4096"));
        if (job.get("readers").asInt() > 0) {
            table = table.copy(Map.of("source.split.target-size", "1mb"));
        }
        RowType all = table.rowType();
        List<String> columns = new ArrayList<>();
        job.get("columns").forEach(name -> columns.add(name.asText()));
        PredicateBuilder predicates = new PredicateBuilder(all);
        List<Predicate> tests = new ArrayList<>();
        for (String kind : List.of("below", "equal")) {
            job.get(kind).fieldNames().forEachRemaining(column -> {
                int index = all.getFieldIndex(column);
                Object value = Values.value(job.get(kind).get(column), all.getTypeAt(index));
                tests.add(kind.equals("below") ? predicates.lessThan(index, value) : predicates.equal(index, value));
            });
        }
        return table.newReadBuilder().withReadType(all.project(columns)).withFilter(tests);
    }

    /** Returns how many rows there were. */
    private static long read(Request request, JsonNode job) throws Exception {
        ReadBuilder builder = readBuilder(request, job);
        List<Split> splits = builder.newScan().plan().splits();
        String copy = job.get("rows_to").asText();
        if (!copy.isEmpty()) {
            long count = 0;
            try (PositionOutputStream out = FILES.newOutputStream(new Path(copy), true);
                    FormatWriter writer = PARQUET.createWriterFactory(builder.readType()).create(out, "uncompressed");
                    RecordReader<InternalRow> reader = builder.newRead().executeFilter().createReader(splits)) {
                for (Iterator<InternalRow> rows = reader.toCloseableIterator(); rows.hasNext(); count++) {
                    writer.addElement(rows.next());
                }
            }
            return count;
        }
        List<Callable<Long>> tasks = new ArrayList<>();
        for (Split split : splits) {
            tasks.add(() -> {
                long[] count = {0};
                builder.newRead().executeFilter().createReader(split).forEachRemaining(row -> count[0]++);
                return count[0];
            });
        }
        int threads = Math.max(job.get("readers").asInt(), request.get("threads").asInt());
        return inParallel(threads, tasks).stream().mapToLong(Long::longValue).sum();
    }

    private static void load(String path, RowType type) throws Exception {
        if (path.equals(loadedPath)) {
            return;
        }
        loadedRows = new ArrayList<>();
        InternalRowSerializer serializer = new InternalRowSerializer(type);
        Path file = new Path(path);
        PARQUET.createReaderFactory(type, type, null)
                .createReader(new FormatReaderContext(FILES, file, FILES.getFileSize(file), null, null))
                .forEachRemaining(row -> loadedRows.add(serializer.toBinaryRow(row).copy()));
        loadedPath = path;
    }

    /** The thread that writes each row. Every thread routes a share of them. */
    private static int[] owners(BatchWriteBuilder builder, int threads) throws Exception {
        int[] owners = new int[loadedRows.size()];
        List<Callable<Void>> tasks = new ArrayList<>();
        for (int thread : IntStream.range(0, threads).toArray()) {
            WriteSelector selector = builder.newWriteSelector().orElse(null);
            int start = (int) ((long) owners.length * thread / threads);
            int end = (int) ((long) owners.length * (thread + 1) / threads);
            tasks.add(() -> {
                for (int i = start; i < end; i++) {
                    owners[i] = selector == null ? thread : selector.select(loadedRows.get(i), threads);
                }
                return null;
            });
        }
        inParallel(threads, tasks);
        return owners;
    }

    /** One writer for each thread, as an engine would run them: each takes its buckets, or its share of the rows. */
    private static void write(Request request) throws Exception {
        BatchWriteBuilder builder = request.dataTable().newBatchWriteBuilder();
        int threads = request.get("threads").asInt();
        int[] owners = owners(builder, threads);
        List<Callable<List<CommitMessage>>> tasks = new ArrayList<>();
        for (int thread : IntStream.range(0, threads).toArray()) {
            BatchTableWrite write = builder.newWrite().withIOManager(request.scratch());
            tasks.add(() -> {
                try (write) {
                    for (int i = 0; i < loadedRows.size(); i++) {
                        if (owners[i] == thread) {
                            write.write(loadedRows.get(i));
                        }
                    }
                    return write.prepareCommit();
                }
            });
        }
        commit(builder, inParallel(threads, tasks));
    }

    private static void compact(Request request) throws Exception {
        FileStoreTable table = request.dataTable().copy(Map.of("write-only", "false", "read.batch-size", "4096"));
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        List<Callable<List<CommitMessage>>> tasks = new ArrayList<>();
        for (BucketEntry entry : table.newSnapshotReader().bucketEntries()) {
            BatchTableWrite write = builder.newWrite().withIOManager(request.scratch());
            tasks.add(() -> {
                try (write) {
                    write.compact(entry.partition(), entry.bucket(), true);
                    return write.prepareCommit();
                }
            });
        }
        commit(builder, inParallel(request.get("threads").asInt(), tasks));
    }

    /** Returns how many commits were acknowledged. */
    private static long commitEachRow(Request request, long endNanos) throws Exception {
        FileStoreTable table = request.dataTable();
        long count = 0;
        for (BinaryRow row : loadedRows) {
            if (System.nanoTime() - endNanos > 0) {
                break;
            }
            BatchWriteBuilder builder = table.newBatchWriteBuilder();
            try (BatchTableWrite write = builder.newWrite()) {
                write.write(row);
                commit(builder, List.of(write.prepareCommit()));
                count++;
            } catch (RuntimeException failure) {
                // A commit that fails is one fewer in the table, like one that is lost.
            }
        }
        return count;
    }

    private static void commit(BatchWriteBuilder builder, List<List<CommitMessage>> messages) throws Exception {
        try (BatchTableCommit commit = builder.newCommit()) {
            commit.commit(messages.stream().flatMap(List::stream).toList());
        }
    }

    private static <T> List<T> inParallel(int threads, List<Callable<T>> tasks) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<T> results = new ArrayList<>();
            for (Future<T> result : pool.invokeAll(tasks)) {
                results.add(result.get());
            }
            return results;
        } finally {
            pool.shutdown();
        }
    }
}
