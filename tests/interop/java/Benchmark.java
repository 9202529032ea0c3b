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
import org.apache.paimon.options.Options;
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
        boolean writing = job.get("op").asText().equals("write");
        if (writing) {
            load(job.get("source").asText(), request.dataTable().rowType());
        }
        long start = System.nanoTime();
        if (writing) {
            write(request);
        } else {
            read(request, job);
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        return Map.of("seconds", seconds, "version", String.valueOf(Split.class.getPackage().getImplementationVersion()));
    }

    private static void read(Request request, JsonNode job) throws Exception {
        FileStoreTable table = request.dataTable().copy(Map.of("read.batch-size", "4096"));
        RowType all = table.rowType();
        List<String> columns = new ArrayList<>();
        job.get("columns").forEach(name -> columns.add(name.asText()));
        ReadBuilder builder = table.newReadBuilder().withReadType(all.project(columns));
        if (job.hasNonNull("below")) {
            int index = all.getFieldIndex(columns.get(0));
            builder.withFilter(new PredicateBuilder(all).lessThan(index, Values.value(job.get("below"), all.getTypeAt(index))));
        }
        List<Split> splits = builder.newScan().plan().splits();
        String copy = job.get("rows_to").asText();
        if (!copy.isEmpty()) {
            try (PositionOutputStream out = FILES.newOutputStream(new Path(copy), true);
                    FormatWriter writer = PARQUET.createWriterFactory(builder.readType()).create(out, "uncompressed");
                    RecordReader<InternalRow> reader = builder.newRead().executeFilter().createReader(splits)) {
                for (Iterator<InternalRow> rows = reader.toCloseableIterator(); rows.hasNext(); ) {
                    writer.addElement(rows.next());
                }
            }
            return;
        }
        List<Callable<Long>> tasks = new ArrayList<>();
        for (Split split : splits) {
            tasks.add(() -> {
                long[] count = {0};
                builder.newRead().executeFilter().createReader(split).forEachRemaining(row -> count[0]++);
                return count[0];
            });
        }
        inParallel(request, tasks);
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

    /** One writer for each thread, as an engine would run them: each takes its buckets, or its share of the rows. */
    private static void write(Request request) throws Exception {
        BatchWriteBuilder builder = request.dataTable().newBatchWriteBuilder();
        int threads = request.get("threads").asInt();
        List<Callable<List<CommitMessage>>> tasks = new ArrayList<>();
        for (int thread : IntStream.range(0, threads).toArray()) {
            BatchTableWrite write = builder.newWrite().withIOManager(request.scratch());
            WriteSelector selector = builder.newWriteSelector().orElse(null);
            tasks.add(() -> {
                try (write) {
                    for (int i = 0; i < loadedRows.size(); i++) {
                        BinaryRow row = loadedRows.get(i);
                        long owner = selector == null ? (long) i * threads / loadedRows.size() : selector.select(row, threads);
                        if (owner == thread) {
                            write.write(row);
                        }
                    }
                    return write.prepareCommit();
                }
            });
        }
        try (BatchTableCommit commit = builder.newCommit()) {
            commit.commit(inParallel(request, tasks).stream().flatMap(List::stream).toList());
        }
    }

    private static <T> List<T> inParallel(Request request, List<Callable<T>> tasks) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(request.get("threads").asInt());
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
