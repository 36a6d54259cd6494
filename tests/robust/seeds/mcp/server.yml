format: 1
command: [node, "{here}/server.js", "{port}", "{env:PATH}"]
url: http://127.0.0.1:{port}/mcp
stubs: [git]
upstream: {tools: [a]}
arguments: {a: {n: 1, list: [true, "{id}"]}}
callers:
  alice: &first {headers: {Authorization: Bearer alice}, allow: ["*"], deny: [b]}
  bob: {scopes: {a: {path: {under: "{scratch}/bob"}, v: {one_of: [x]}}}}
  carol: *first
