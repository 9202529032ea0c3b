import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.options.Options;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;

/** One request's arguments. It opens the catalog afresh, so that nothing cached hides another writer's work. */
final class Request implements AutoCloseable {
    private final JsonNode body;
    private Catalog catalog;
    private IOManager scratch;

    Request(JsonNode body) {
        this.body = body;
    }

    boolean has(String name) {
        return body.hasNonNull(name);
    }

    JsonNode get(String name) {
        return body.path(name);
    }

    String text(String name) {
        return body.required(name).asText();
    }

    List<String> texts(String name) {
        List<String> texts = new ArrayList<>();
        get(name).forEach(item -> texts.add(item.asText()));
        return texts;
    }

    Map<String, String> pairs(String name) {
        Map<String, String> pairs = new LinkedHashMap<>();
        get(name).fieldNames().forEachRemaining(key -> pairs.put(key, get(name).get(key).asText()));
        return pairs;
    }

    Catalog catalog() {
        if (catalog == null) {
            catalog = CatalogFactory.createCatalog(CatalogContext.create(Options.fromMap(pairs("catalog"))));
        }
        return catalog;
    }

    Identifier identifier() {
        return Identifier.fromString(text("table"));
    }

    /** The table, which may be a system table, with the request's "options" laid over its own. */
    Table table() throws Catalog.TableNotExistException {
        return catalog().getTable(identifier()).copy(pairs("options"));
    }

    FileStoreTable dataTable() throws Catalog.TableNotExistException {
        return (FileStoreTable) table();
    }

    /** Local disk for spills and look-up files. */
    IOManager scratch() {
        if (scratch == null) {
            scratch = IOManager.create(System.getProperty("java.io.tmpdir"));
        }
        return scratch;
    }

    @Override
    public void close() {
        try {
            if (scratch != null) {
                scratch.close();
            }
            if (catalog != null) {
                catalog.close();
            }
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
    }
}
