import { Duplex, PassThrough } from "node:stream";

const REQUEST_LINE = /^([A-Z]+) ([!-~\x80-\xff]+)( HTTP\/1\.[01]\r\n)/;

/**
 * The real plugin takes unescaped non-ASCII bytes in a request target, and Node's parser has no setting that does.
 * This lifts the target out of the packet that Node refused, and gives the rest back as a stream that Node can parse.
 */
export function liftRawTarget(socket: Duplex, packet: Buffer): { target: string; stream: Duplex } | undefined {
  const [line, method, target, version] = REQUEST_LINE.exec(packet.toString("latin1")) ?? [];
  if (!line || !target || !/[\x80-\xff]/.test(target)) return undefined;
  const readable = new PassThrough();
  readable.write(`${method} /${version}`);
  readable.write(packet.subarray(line.length));
  socket.removeAllListeners("data").removeAllListeners("end").pipe(readable);
  const stream = Duplex.from({ readable, writable: socket });
  // Node closes a real socket by itself once the last reply is out.
  stream.on("finish", () => stream.destroy()).on("close", () => socket.destroy());
  socket.on("close", () => stream.destroy());
  return { target, stream };
}
