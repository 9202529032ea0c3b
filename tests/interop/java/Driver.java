import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TimeZone;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/**
 * Java Paimon as a long-lived process. Each line of input is a JSON request with an "op", and gets one line in reply:
 * {"result": ..., "seconds": ...} or {"error": ...}. tests/support/peers.py is the other end.
 */
public final class Driver {
    /** One kind of request. The result is anything that Jackson can write. */
    interface Operation {
        Object run(Request request) throws Exception;
    }

    private static final ObjectMapper JSON = new ObjectMapper();

    private Driver() {}

    public static void main(String[] arguments) throws IOException {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        PrintStream replies = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
        // Whatever a library prints must not be taken for a reply.
        System.setOut(System.err);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            replies.println(JSON.writeValueAsString(answer(JSON.readTree(line))));
        }
        // Paimon's thread pools would keep the process alive.
        System.exit(0);
    }

    private static Map<String, Object> answer(JsonNode body) {
        try (Request request = new Request(body)) {
            Operation operation = Operations.BY_NAME.get(request.text("op"));
            if (operation == null) {
                throw new IllegalArgumentException("no operation is named " + request.text("op"));
            }
            long start = System.nanoTime();
            Object result = operation.run(request);
            return Map.of("result", JSON.valueToTree(result), "seconds", (System.nanoTime() - start) / 1e9);
        } catch (Exception | LinkageError | AssertionError failure) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            return Map.of("error", trace.toString());
        }
    }
}
