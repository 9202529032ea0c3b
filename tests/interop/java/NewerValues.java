import org.apache.paimon.data.BinaryVector;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.BlobPlaceholder;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.util.RawValue;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.VectorType;

/** The part of Values for the types that the oldest release lacks. */
final class NewerValues {
    private NewerValues() {}

    /** The BLOB "unchanged" keeps a row's value in an update. */
    static Object value(JsonNode json, DataType type) {
        return switch (type.getTypeRoot()) {
            case VARIANT -> GenericVariant.fromJson(json.toString());
            case BLOB -> json.asText().equals("unchanged")
                    ? BlobPlaceholder.INSTANCE
                    : Blob.fromData((byte[]) Values.value(json, DataTypes.BYTES()));
            case VECTOR -> BinaryVector.fromInternalArray(
                    (InternalArray) Values.value(json, DataTypes.ARRAY(element(type))), element(type));
            default -> throw new IllegalArgumentException("the driver cannot write " + type);
        };
    }

    static Object json(Object value, DataType type) {
        return switch (type.getTypeRoot()) {
            case VARIANT -> new RawValue(((Variant) value).toJson());
            case BLOB -> Values.json(((Blob) value).toData(), DataTypes.BYTES());
            case VECTOR -> Values.json(value, DataTypes.ARRAY(element(type)));
            default -> throw new IllegalArgumentException("the driver cannot read " + type);
        };
    }

    private static DataType element(DataType vector) {
        return ((VectorType) vector).getElementType();
    }
}
