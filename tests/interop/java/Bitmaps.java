import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.shade.org.roaringbitmap.RoaringBitmap;
import org.apache.paimon.shade.org.roaringbitmap.longlong.Roaring64Bitmap;

/** The values of rbm32 columns, or with "wide" of rbm64 ones, as hexadecimal. */
final class Bitmaps {
    private Bitmaps() {}

    /** Each of "sets" is a list of [first, count, step]. */
    static Object encode(Request request) throws IOException {
        List<String> encoded = new ArrayList<>();
        for (JsonNode ranges : request.get("sets")) {
            RoaringBitmap narrow = new RoaringBitmap();
            Roaring64Bitmap wide = new Roaring64Bitmap();
            for (JsonNode range : ranges) {
                for (long i = 0; i < range.get(1).asLong(); i++) {
                    long number = range.get(0).asLong() + i * range.get(2).asLong();
                    narrow.add((int) number);
                    wide.addLong(number);
                }
            }
            narrow.runOptimize();
            wide.runOptimize();
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            if (request.get("wide").asBoolean()) {
                wide.serialize(new DataOutputStream(bytes));
            } else {
                narrow.serialize(new DataOutputStream(bytes));
            }
            encoded.add(HexFormat.of().formatHex(bytes.toByteArray()));
        }
        return encoded;
    }

    /** For each of "values": how many numbers it has, and a hash of them. */
    static Object decode(Request request) throws IOException {
        List<List<Integer>> summaries = new ArrayList<>();
        for (String value : request.texts("values")) {
            DataInputStream bytes = new DataInputStream(new ByteArrayInputStream(HexFormat.of().parseHex(value)));
            long[] numbers;
            if (request.get("wide").asBoolean()) {
                Roaring64Bitmap wide = new Roaring64Bitmap();
                wide.deserialize(bytes);
                numbers = Arrays.stream(wide.toArray()).filter(wide::contains).toArray();
            } else {
                RoaringBitmap narrow = new RoaringBitmap();
                narrow.deserialize(bytes);
                numbers = narrow.stream().asLongStream().toArray();
            }
            summaries.add(List.of(numbers.length, Arrays.hashCode(numbers)));
        }
        return summaries;
    }
}
