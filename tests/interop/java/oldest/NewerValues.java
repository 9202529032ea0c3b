import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.types.DataType;

/** The oldest release has no types but those of Values. */
final class NewerValues {
    private NewerValues() {}

    static Object value(JsonNode json, DataType type) {
        throw new IllegalArgumentException("the driver cannot write " + type);
    }

    static Object json(Object value, DataType type) {
        throw new IllegalArgumentException("the driver cannot read " + type);
    }
}
