import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.FileStorePathFactory;

/** Operations that read. Filters go to Paimon's planner, so its partition, bucket and statistics pruning all run. */
final class Reads {
    private Reads() {}

    static Object read(Request request) throws Exception {
        return rows(request, request.table(), request.get("equals"));
    }

    /** One filtered read for each of "keys". */
    static Object lookup(Request request) throws Exception {
        Table table = request.table();
        List<Object> found = new ArrayList<>();
        for (JsonNode key : request.get("keys")) {
            found.add(rows(request, table, key));
        }
        return found;
    }

    /** The live data files, as Paimon understands the manifests. Binary rows are in hexadecimal. */
    static Object files(Request request) throws Exception {
        FileStoreTable table = request.dataTable();
        FileStorePathFactory paths = table.store().pathFactory();
        List<Object> files = new ArrayList<>();
        for (ManifestEntry entry : table.store().newScan().plan().files()) {
            DataFileMeta file = entry.file();
            Map<String, Object> out = new LinkedHashMap<>();
            out.put("folder", paths.relativeBucketPath(entry.partition(), entry.bucket()).toString());
            out.put("name", file.fileName());
            out.put("partition", hex(entry.partition()));
            out.put("bucket", entry.bucket());
            out.put("level", file.level());
            out.put("rows", file.rowCount());
            out.put("min_key", hex(file.minKey()));
            out.put("max_key", hex(file.maxKey()));
            out.put("key_stats", statistics(file.keyStats()));
            out.put("value_stats", statistics(file.valueStats()));
            files.add(out);
        }
        return files;
    }

    private static List<Object> rows(Request request, Table table, JsonNode equals) throws IOException {
        RowType type = table.rowType();
        ReadBuilder builder = table.newReadBuilder();
        equals.fieldNames().forEachRemaining(name -> builder.withFilter(equal(type, name, equals.get(name))));
        if (request.has("columns")) {
            builder.withReadType(type.project(request.texts("columns")));
        }
        List<Object> rows = new ArrayList<>();
        TableRead read = builder.newRead().withIOManager(request.scratch()).executeFilter();
        try (RecordReader<InternalRow> reader = read.createReader(builder.newScan().plan())) {
            reader.forEachRemaining(row -> rows.add(Values.json(row, builder.readType())));
        }
        return rows;
    }

    private static Predicate equal(RowType type, String name, JsonNode value) {
        PredicateBuilder predicates = new PredicateBuilder(type);
        int index = type.getFieldIndex(name);
        return value.isNull()
                ? predicates.isNull(index)
                : predicates.equal(index, Values.value(value, type.getTypeAt(index)));
    }

    private static Map<String, Object> statistics(SimpleStats statistics) {
        List<Long> nulls = new ArrayList<>();
        for (int i = 0; i < statistics.nullCounts().size(); i++) {
            nulls.add(statistics.nullCounts().isNullAt(i) ? null : statistics.nullCounts().getLong(i));
        }
        return Map.of("min", hex(statistics.minValues()), "max", hex(statistics.maxValues()), "nulls", nulls);
    }

    private static String hex(BinaryRow row) {
        return HexFormat.of().formatHex(row.toBytes());
    }
}
