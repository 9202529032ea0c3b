import java.util.Map;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.table.FileStoreTable;

/** Operations that move or shorten a table's history. */
final class History {
    private History() {}

    static Object fastForward(Request request) throws Exception {
        request.table().fastForward(request.text("name"));
        return null;
    }

    static Object rollback(Request request) throws Exception {
        request.table().rollbackTo(request.get("snapshot").asLong());
        return null;
    }

    /** Leaves the newest "keep" snapshots, and returns how many expired. */
    static Object expire(Request request) throws Exception {
        int keep = request.get("keep").asInt();
        ExpireConfig config =
                ExpireConfig.builder()
                        .snapshotRetainMin(keep)
                        .snapshotRetainMax(keep)
                        .snapshotMaxDeletes(Integer.MAX_VALUE)
                        .build();
        return request.table().newExpireSnapshots().config(config).expire();
    }

    /** Sets the positions in "save", and returns all of them. */
    static Object consumers(Request request) throws Exception {
        FileStoreTable table = request.dataTable();
        for (Map.Entry<String, String> entry : request.pairs("save").entrySet()) {
            long next = Long.parseLong(entry.getValue());
            table.consumerManager().resetConsumer(entry.getKey(), new Consumer(next));
        }
        return table.consumerManager().consumers();
    }
}
