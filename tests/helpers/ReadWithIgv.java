import com.sun.hotspot.igv.data.*;
import com.sun.hotspot.igv.data.serialization.Parser;
import com.sun.hotspot.igv.servercompiler.ServerCompilerScheduler;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Loads files as IGV does, and prints what it then holds: one fact a line, with tabs between the fields. */
public class ReadWithIgv {
    static void print(Object... fields) {
        for (Object field : fields) System.out.print(field + "\t");
        System.out.println();
    }

    public static void main(String[] files) throws Exception {
        for (String file : files) {
            print("file", file);
            Parser parser = new Parser(FileChannel.open(Path.of(file)));
            parser.setInvokeLater(false);
            for (FolderElement group : parser.parse().getElements()) {
                for (InputGraph graph : ((Group) group).getGraphs()) print(group.getName(), graph);
            }
        }
    }

    static void print(String group, InputGraph graph) {
        // What opening the control-flow view does.
        if (graph.getBlocks().isEmpty()) new ServerCompilerScheduler().schedule(graph);
        print("graph", group, graph.getName(), graph.getBlocks().size());
        for (InputNode node : graph.getNodes()) {
            Properties properties = node.getProperties();
            print("node", node.getId(), properties.get("idx"), properties.get("name"), properties.get("category"),
                  graph.getBlock(node) == null ? "" : graph.getBlock(node).getName(),
                  properties.get("dump_spec").replace('\t', ' '));
        }
        for (InputEdge edge : graph.getEdges()) print("edge", edge.getFrom(), edge.getTo(), (int) edge.getToIndex());
    }
}
