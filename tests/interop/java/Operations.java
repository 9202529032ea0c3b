import java.util.Map;

/** The requests that the driver answers. The folder `oldest` has its own list, for the oldest release. */
final class Operations {
    static final Map<String, Driver.Operation> BY_NAME =
            Map.ofEntries(
                    Map.entry("create", Definitions::create),
                    Map.entry("schema", Definitions::schema),
                    Map.entry("alter", Definitions::alter),
                    Map.entry("tag", Definitions::tag),
                    Map.entry("branch", Definitions::branch),
                    Map.entry("write", Writes::write),
                    Map.entry("update-columns", ColumnUpdates::update),
                    Map.entry("delete-positions", ColumnUpdates::deleteRows),
                    Map.entry("compact", Writes::compact),
                    Map.entry("fast_forward", History::fastForward),
                    Map.entry("rollback", History::rollback),
                    Map.entry("expire", History::expire),
                    Map.entry("consumers", History::consumers),
                    Map.entry("read", Reads::read),
                    Map.entry("bench", Benchmark::run),
                    Map.entry("bitmaps", Bitmaps::encode),
                    Map.entry("bitmap-numbers", Bitmaps::decode),
                    Map.entry("lookup", Reads::lookup),
                    Map.entry("files", Reads::files));

    private Operations() {}
}
