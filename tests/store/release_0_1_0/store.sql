-- A store as Plait 0.1.0 wrote it, with its flows in /flows. Never record it again.
BEGIN TRANSACTION;
CREATE TABLE account_keys (
    digest TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL
);
INSERT INTO "account_keys" VALUES('5913b2456ea2ace9da3c0fa40a2978975928b8850eee8372cd59d447a8595c3e','05e8fe6683','ann',1.79889965227545785904e+09);
CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    approver BOOLEAN NOT NULL,
    max_runs BIGINT NOT NULL,
    -- Requests a minute. 0 is no limit.
    rate BIGINT NOT NULL,
    max_request_bytes BIGINT NOT NULL,
    created DOUBLE PRECISION NOT NULL
);
INSERT INTO "accounts" VALUES('ann',0,100,0,4000000,1.79889965227506232257e+09);
CREATE TABLE answers (
    run TEXT NOT NULL,
    asked BIGINT NOT NULL,
    decision BYTEA NOT NULL,
    PRIMARY KEY (run, asked)
);
CREATE TABLE cluster (
    one BIGINT PRIMARY KEY,
    name TEXT NOT NULL
);
CREATE TABLE credit_holds (
    id TEXT PRIMARY KEY,
    account TEXT NOT NULL,
    model TEXT NOT NULL,
    amount BIGINT NOT NULL,
    -- What is charged if the process that makes the call dies.
    input_tokens BIGINT NOT NULL,
    input_cost BIGINT NOT NULL,
    driver TEXT NOT NULL
);
CREATE TABLE credit_usage (
    account TEXT NOT NULL,
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    calls BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    amount BIGINT NOT NULL,
    PRIMARY KEY (account, day, model)
);
INSERT INTO "credit_usage" VALUES('ann','2027-01-02','scripted',1,10,5,20000);
CREATE TABLE credits (
    account TEXT PRIMARY KEY,
    granted BIGINT NOT NULL,
    balance BIGINT NOT NULL,
    -- The part of the balance that calls under way have reserved.
    held BIGINT NOT NULL,
    CHECK (0 <= held AND held <= balance)
);
INSERT INTO "credits" VALUES('ann',5000000000,4999980000,0);
CREATE TABLE flows (
    digest TEXT PRIMARY KEY,
    sources BYTEA NOT NULL
);
INSERT INTO "flows" VALUES('98b5917c7ed2b570039fca52b8db9cff',CAST('{"text":"plait: 1\nname: Inn\nnodes:\n  ask: {type: input}\n  marta: {type: agent, prompt: Keep the inn., tools: [memory, self_prompt]}\nwires:\n  - ask -> marta\n","path":"/flows/inn.yaml","folder":"/flows","subflows":{}}' AS BLOB));
INSERT INTO "flows" VALUES('0fbf9fad08a162e7f44768962de70c82',CAST('{"text":"# Each branch gives the clerk something that a later edition works out otherwise, or refuses.\nplait: 1\nname: Order\nnodes:\n  ask: {type: input, message: ''6\" nails''}\n  quoted: {type: template, text: ''{\"item\": \"{{input}}\"}''}\n  file_name: {type: template, text: stock.csv}\n  no_text: {type: template, text: \"\"}\n  under_words: {type: template, text: \"Items:\\n[\\\"a\\\", \\\"b\\\"]\"}\n  accented: {type: template, text: \"cafe\\u0301\"}\n  rows: {type: map, split: csv, nodes: [row]}\n  files: {type: map, nodes: [file]}\n  lines: {type: map, nodes: [line]}\n  row: {type: template}\n  file: {type: template}\n  line: {type: template, text: ''{\"line\": \"{{input}}\"}''}\n  route: {type: router, routes: {drink: {contains: café}}}\n  clerk: {type: agent, tools: [http], output_schema: {count: number}}\n  lookup: {type: http, url: \"https://example.com/{{input}}\"}\n  gate: {type: approval}\n  send: {type: template, text: \"Sent {{input}}\"}\nwires:\n  - ask -> quoted -> clerk\n  - ask -> file_name -> rows -> clerk\n  - ask -> no_text -> files -> clerk\n  - ask -> under_words -> lines.items -> clerk\n  - ask -> accented -> route.otherwise -> clerk\n  - route.drink -> lookup -> clerk\n  - clerk -> gate -> send\n","path":"/flows/order.yaml","folder":"/flows","subflows":{}}' AS BLOB));
CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    flow TEXT NOT NULL,
    granted DOUBLE PRECISION NOT NULL,
    -- JSON: the tool, its effects, and any narrowing.
    permit BYTEA NOT NULL,
    -- JSON: the digest of each file of the flow, by path.
    files BYTEA NOT NULL
);
INSERT INTO "grants" VALUES('c80feb4a','/flows/inn.yaml',1.7988996488365440368e+09,CAST('{"tool":"self_prompt","effects":["write"],"only":null}' AS BLOB),CAST('{"/flows/inn.yaml":"77bf698f53086b11dc1977c9cc0c662a"}' AS BLOB));
CREATE TABLE journal (
    run TEXT NOT NULL,
    page BIGINT NOT NULL,
    steps BYTEA NOT NULL,
    events BYTEA NOT NULL,
    PRIMARY KEY (run, page)
);
INSERT INTO "journal" VALUES('b75aec79a1012a1f',0,CAST('[["marta/context/memories","a3382767cbd236fa","done",""],["marta/context/revision","7376b2cbfa0ad26e","done",""],["marta/context/history","7376b2cbfa0ad26e","done",[]]]' AS BLOB),CAST('[{"type":"run_start","run":"b75aec79a1012a1f","message":"I am Ann.","seq":1,"at":1798899648.455277},{"type":"node_start","node_type":"input","label":"ask","seq":2,"at":1798899648.455332,"node":"ask","path":"ask"},{"type":"node_end","status":"done","text":"I am Ann.","seconds":0.000028382999516907148,"seq":3,"at":1798899648.4553533,"node":"ask","path":"ask"},{"type":"node_start","node_type":"agent","label":"marta","final":true,"model":"scripted","lane":"in-process","input":"I am Ann.","seq":4,"at":1798899648.4554458,"node":"marta","path":"marta"},{"type":"agentic_start","tools":["memory_save","memory_recall","memory_forget","self_prompt"],"max_steps":50,"seq":5,"at":1798899648.456915,"node":"marta","path":"marta"},{"type":"leg_start","leg":1,"model":"scripted","seq":6,"at":1798899648.4569693,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('b75aec79a1012a1f',1,CAST('[["marta/leg/1","84bc135dbbbc35a4","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"tool_call","id":"call_1","name":"memory_save","arguments":"{\"text\": \"Ann likes tea.\", \"importance\": 3}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.008871}],["marta/tool/1/1","ccbef2375da41e00","done",{"text":"Saved as m9e045c.","seconds":0.000416}]]' AS BLOB),CAST('[{"type":"leg_end","leg":1,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.008871,"calls":1,"seq":7,"at":1798899648.4658139,"node":"marta","path":"marta"},{"type":"agentic_step","step":1,"seq":8,"at":1798899648.465877,"node":"marta","path":"marta"},{"type":"tool_start","call":"marta/tool/1/1","tool":"memory_save","arguments":{"text":"Ann likes tea.","importance":3},"seq":9,"at":1798899648.4659357,"node":"marta","path":"marta"},{"type":"memory_update","action":"save","id":"m9e045c","text":"Ann likes tea.","seq":10,"at":1798899648.4663436,"node":"marta","path":"marta"},{"type":"tool_end","call":"marta/tool/1/1","tool":"memory_save","arguments":{"text":"Ann likes tea.","importance":3},"seconds":0.000416,"result":"Saved as m9e045c.","seq":11,"at":1798899648.4663632,"node":"marta","path":"marta"},{"type":"leg_start","leg":2,"model":"scripted","seq":12,"at":1798899648.4664114,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('b75aec79a1012a1f',2,CAST('[["marta/leg/2","21e1b0442ab4b236","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"tool_call","id":"call_2","name":"self_prompt","arguments":"{\"prompt\": \"Be brief.\"}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.001204}]]' AS BLOB),CAST('[{"type":"leg_end","leg":2,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.001204,"calls":1,"seq":13,"at":1798899648.4676158,"node":"marta","path":"marta"},{"type":"agentic_step","step":2,"seq":14,"at":1798899648.4676495,"node":"marta","path":"marta"},{"type":"tool_start","call":"marta/tool/2/1","tool":"self_prompt","arguments":{"prompt":"Be brief."},"seq":15,"at":1798899648.4676743,"node":"marta","path":"marta"},{"type":"approval_request","approval":{"id":"e11eda51bcaa","node":"marta","path":"marta","kind":"permission","tool":"self_prompt","arguments":{"prompt":"Be brief."},"effects":["write"],"preview":"--- now\n+++ revised\n@@ -0,0 +1 @@\n+Be brief.","basis":null,"scopes":["call","run","always"],"narrowing":null},"seq":16,"at":1798899648.467945,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('b75aec79a1012a1f',3,CAST('[]' AS BLOB),CAST('[{"type":"node_end","status":"waiting","text":"","seconds":0.012683151000601356,"usage":{"input_tokens":20,"output_tokens":10,"cost_usd":0.00004},"seq":17,"at":1798899648.4680755,"node":"marta","path":"marta"},{"type":"run_end","status":"waiting","text":"","usage":{"input_tokens":20,"output_tokens":10,"cost_usd":0.00004},"approvals":[{"id":"e11eda51bcaa","node":"marta","path":"marta","kind":"permission","tool":"self_prompt","arguments":{"prompt":"Be brief."},"effects":["write"],"preview":"--- now\n+++ revised\n@@ -0,0 +1 @@\n+Be brief.","basis":null,"scopes":["call","run","always"],"narrowing":null}],"seq":18,"at":1798899648.4681168}]' AS BLOB));
INSERT INTO "journal" VALUES('b75aec79a1012a1f',4,CAST('[["marta/tool/2/1/permission","1b70250dd658b768","done",{"approved":true,"scope":"always"}],["marta/tool/2/1","","started",null]]' AS BLOB),CAST('[{"type":"run_start","run":"b75aec79a1012a1f","message":"I am Ann.","resumed":true,"seq":19,"at":1798899648.83373},{"type":"node_start","node_type":"agent","label":"marta","final":true,"model":"scripted","lane":"in-process","input":"I am Ann.","seq":20,"at":1798899648.8338623,"node":"marta","path":"marta"},{"type":"approval_answer","id":"e11eda51bcaa","approved":true,"seq":21,"at":1798899648.8366709,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('b75aec79a1012a1f',5,CAST('[["marta/tool/2/1","6c523f2431fadb89","done",{"text":"Saved as revision 1.","seconds":0.00074}]]' AS BLOB),CAST('[{"type":"memory_update","action":"revise","id":"1","text":"Be brief.","seq":22,"at":1798899648.8372288,"node":"marta","path":"marta"},{"type":"tool_end","call":"marta/tool/2/1","tool":"self_prompt","arguments":{"prompt":"Be brief."},"seconds":0.00074,"result":"Saved as revision 1.","seq":23,"at":1798899648.837451,"node":"marta","path":"marta"},{"type":"leg_start","leg":3,"model":"scripted","seq":24,"at":1798899648.8376036,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('b75aec79a1012a1f',6,CAST('[["marta/leg/3","cb40eb21104936d0","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"Welcome, Ann."}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.003784}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"Welcome, Ann.","seq":25,"at":1798899648.841284,"node":"marta","path":"marta"},{"type":"leg_end","leg":3,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.003784,"seq":26,"at":1798899648.8413558,"node":"marta","path":"marta"},{"type":"node_end","status":"done","text":"Welcome, Ann.","seconds":0.007625252999787335,"usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":27,"at":1798899648.8414505,"node":"marta","path":"marta"},{"type":"run_end","status":"done","text":"Welcome, Ann.","usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":28,"at":1798899648.8415642}]' AS BLOB));
INSERT INTO "journal" VALUES('f528c4d3824dbc05',0,CAST('[["clerk/leg/1","06040b8a7b12ed4e","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"tool_call","id":"call_3","name":"http","arguments":"{\"url\": \"https://example.com\", \"body\": [1]}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.00367}]]' AS BLOB),CAST('[{"type":"run_start","run":"f528c4d3824dbc05","message":"6\" nails","seq":1,"at":1798899649.2139065},{"type":"node_start","node_type":"input","label":"ask","seq":2,"at":1798899649.213961,"node":"ask","path":"ask"},{"type":"node_end","status":"done","text":"6\" nails","seconds":0.00002957600008812733,"seq":3,"at":1798899649.213984,"node":"ask","path":"ask"},{"type":"node_start","node_type":"template","label":"quoted","seq":4,"at":1798899649.2140892,"node":"quoted","path":"quoted"},{"type":"node_end","status":"done","text":"{\"item\": \"6\" nails\"}","seconds":0.0000286940012301784,"seq":5,"at":1798899649.214115,"node":"quoted","path":"quoted"},{"type":"node_start","node_type":"template","label":"file_name","seq":6,"at":1798899649.2141435,"node":"file_name","path":"file_name"},{"type":"node_end","status":"done","text":"stock.csv","seconds":0.00003732900040631648,"seq":7,"at":1798899649.2141795,"node":"file_name","path":"file_name"},{"type":"node_start","node_type":"template","label":"no_text","seq":8,"at":1798899649.2142153,"node":"no_text","path":"no_text"},{"type":"node_end","status":"done","text":"","seconds":0.0000257480005529942,"seq":9,"at":1798899649.2142334,"node":"no_text","path":"no_text"},{"type":"node_start","node_type":"template","label":"under_words","seq":10,"at":1798899649.2142591,"node":"under_words","path":"under_words"},{"type":"node_end","status":"done","text":"Items:\n[\"a\", \"b\"]","seconds":0.000010519999705138616,"seq":11,"at":1798899649.2142677,"node":"under_words","path":"under_words"},{"type":"node_start","node_type":"template","label":"accented","seq":12,"at":1798899649.2142875,"node":"accented","path":"accented"},{"type":"node_end","status":"done","text":"café","seconds":0.000010289000783814117,"seq":13,"at":1798899649.2142959,"node":"accented","path":"accented"},{"type":"node_start","node_type":"map","label":"rows","seq":14,"at":1798899649.214323,"node":"rows","path":"rows"},{"type":"node_end","status":"done","text":"","seconds":0.0001871010008471785,"seq":15,"at":1798899649.214508,"node":"rows","path":"rows"},{"type":"node_start","node_type":"map","label":"files","seq":16,"at":1798899649.2145405,"node":"files","path":"files"},{"type":"node_end","status":"done","text":"","seconds":0.00004951299888489302,"seq":17,"at":1798899649.2145863,"node":"files","path":"files"},{"type":"node_start","node_type":"map","label":"lines","seq":18,"at":1798899649.2146096,"node":"lines","path":"lines"},{"type":"node_start","node_type":"router","label":"route","seq":19,"at":1798899649.214682,"node":"route","path":"route"},{"type":"node_end","status":"done","text":"café","seconds":0.000025207000362570398,"seq":20,"at":1798899649.2147052,"node":"route","path":"route"},{"type":"node_end","status":"skipped","text":"","seconds":0,"seq":21,"at":1798899649.214721,"node":"lookup","path":"lookup"},{"type":"node_start","node_type":"template","label":"line","parent":"lines","seq":22,"at":1798899649.2147772,"node":"line","path":"lines/1/line"},{"type":"node_end","status":"done","text":"{\"line\": \"Items:\"}","seconds":0.000018725000700214878,"seq":23,"at":1798899649.2147937,"node":"line","path":"lines/1/line"},{"type":"node_start","node_type":"template","label":"line","parent":"lines","seq":24,"at":1798899649.2148118,"node":"line","path":"lines/2/line"},{"type":"node_end","status":"done","text":"{\"line\": \"[\"a\", \"b\"]\"}","seconds":0.000013234999642008916,"seq":25,"at":1798899649.2148232,"node":"line","path":"lines/2/line"},{"type":"node_end","status":"done","text":"{\"line\": \"Items:\"}\n\n{\"line\": \"[\"a\", \"b\"]\"}","seconds":0.0002510999984224327,"seq":26,"at":1798899649.2148592,"node":"lines","path":"lines"},{"type":"node_start","node_type":"agent","label":"clerk","model":"scripted","lane":"in-process","input":"## quoted\n\n{\"item\": \"6\" nails\"}\n\n## rows\n\n\n\n## files\n\n\n\n## lines\n\n[\"{\\\"line\\\": \\\"Items:\\\"}\", \"{\\\"line\\\": \\\"[\\\"a\\\", \\\"b\\\"]\\\"}\"]\n\n## route\n\ncafé","seq":27,"at":1798899649.2149642,"node":"clerk","path":"clerk"},{"type":"agentic_start","tools":["http"],"max_steps":50,"seq":28,"at":1798899649.2241755,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":1,"model":"scripted","seq":29,"at":1798899649.2242403,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":1,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.00367,"calls":1,"seq":30,"at":1798899649.2278695,"node":"clerk","path":"clerk"},{"type":"agentic_step","step":1,"seq":31,"at":1798899649.227927,"node":"clerk","path":"clerk"},{"type":"tool_start","call":"clerk/tool/1/1","tool":"http","arguments":{"url":"https://example.com","body":[1]},"seq":32,"at":1798899649.2279723,"node":"clerk","path":"clerk"},{"type":"tool_end","call":"clerk/tool/1/1","tool":"http","arguments":{"url":"https://example.com","body":[1]},"seconds":0,"error":"The arguments are wrong: Expected `str | object | null`, got `array` - at `$.body`.","seq":33,"at":1798899649.2279768,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":2,"model":"scripted","seq":34,"at":1798899649.2280133,"node":"clerk","path":"clerk"}]' AS BLOB));
INSERT INTO "journal" VALUES('f528c4d3824dbc05',1,CAST('[["clerk/leg/2","84dd97086a5c4b4e","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"```js\n{\"count\": 1}\n```"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.001404}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"```js\n{\"count\": 1}\n```","seq":35,"at":1798899649.2293596,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":2,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.001404,"seq":36,"at":1798899649.2294183,"node":"clerk","path":"clerk"},{"type":"leg_retry","leg":2,"model":"scripted","error":"That answer does not fit the schema: it is not JSON (JSON is malformed: invalid character (byte 0)).","wait":0,"seq":37,"at":1798899649.2294898,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":3,"model":"scripted","seq":38,"at":1798899649.2295227,"node":"clerk","path":"clerk"}]' AS BLOB));
INSERT INTO "journal" VALUES('f528c4d3824dbc05',2,CAST('[["clerk/leg/3","8187dc1e5a13cd0d","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"{\"count\": 2}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.001115}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"{\"count\": 2}","seq":39,"at":1798899649.2305799,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":3,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.001115,"seq":40,"at":1798899649.2306361,"node":"clerk","path":"clerk"},{"type":"node_end","status":"done","text":"{\"count\": 2}","seconds":0.01586892299928877,"usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":41,"at":1798899649.2307742,"node":"clerk","path":"clerk"},{"type":"node_start","node_type":"approval","label":"gate","seq":42,"at":1798899649.2308178,"node":"gate","path":"gate"},{"type":"approval_request","approval":{"id":"e9d5067652b3","node":"gate","path":"gate","kind":"review","tool":null,"arguments":{"text":"{\"count\": 2}"},"effects":[],"preview":null,"basis":null,"scopes":["call"],"narrowing":null},"seq":43,"at":1798899649.230842,"node":"gate","path":"gate"}]' AS BLOB));
INSERT INTO "journal" VALUES('f528c4d3824dbc05',3,CAST('[]' AS BLOB),CAST('[{"type":"node_end","status":"waiting","text":"","seconds":0.00018704099966271315,"seq":44,"at":1798899649.2310026,"node":"gate","path":"gate"},{"type":"run_end","status":"waiting","text":"","usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"approvals":[{"id":"e9d5067652b3","node":"gate","path":"gate","kind":"review","tool":null,"arguments":{"text":"{\"count\": 2}"},"effects":[],"preview":null,"basis":null,"scopes":["call"],"narrowing":null}],"seq":45,"at":1798899649.2310483}]' AS BLOB));
INSERT INTO "journal" VALUES('f528c4d3824dbc05',4,CAST('[["gate/review","d7f7e521e120fc37","done",{"approved":false}]]' AS BLOB),CAST('[{"type":"run_start","run":"f528c4d3824dbc05","message":"6\" nails","resumed":true,"seq":46,"at":1798899649.5851824},{"type":"node_end","status":"skipped","text":"","seconds":0,"seq":47,"at":1798899649.5858128,"node":"lookup","path":"lookup"},{"type":"node_start","node_type":"agent","label":"clerk","model":"scripted","lane":"in-process","input":"## quoted\n\n{\"item\": \"6\" nails\"}\n\n## rows\n\n\n\n## files\n\n\n\n## lines\n\n[\"{\\\"line\\\": \\\"Items:\\\"}\", \"{\\\"line\\\": \\\"[\\\"a\\\", \\\"b\\\"]\\\"}\"]\n\n## route\n\ncafé","seq":48,"at":1798899649.5941246,"node":"clerk","path":"clerk"},{"type":"tool_end","call":"clerk/tool/1/1","tool":"http","arguments":{"url":"https://example.com","body":[1]},"seconds":0,"error":"The arguments are wrong: Expected `str | object | null`, got `array` - at `$.body`.","seq":49,"at":1798899649.5941496,"node":"clerk","path":"clerk"},{"type":"leg_retry","leg":2,"model":"scripted","error":"That answer does not fit the schema: it is not JSON (JSON is malformed: invalid character (byte 0)).","wait":0,"seq":50,"at":1798899649.5944135,"node":"clerk","path":"clerk"},{"type":"node_end","status":"done","text":"{\"count\": 2}","seconds":0.00842661299975589,"usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":51,"at":1798899649.5946016,"node":"clerk","path":"clerk"},{"type":"node_start","node_type":"approval","label":"gate","seq":52,"at":1798899649.5947115,"node":"gate","path":"gate"},{"type":"approval_answer","id":"e9d5067652b3","approved":false,"seq":53,"at":1798899649.594749,"node":"gate","path":"gate"},{"type":"node_end","status":"done","text":"","seconds":0.00007753499994578306,"seq":54,"at":1798899649.5947857,"node":"gate","path":"gate"},{"type":"node_end","status":"skipped","text":"","seconds":0,"seq":55,"at":1798899649.5948577,"node":"send","path":"send"}]' AS BLOB));
INSERT INTO "journal" VALUES('f528c4d3824dbc05',5,CAST('[]' AS BLOB),CAST('[{"type":"run_end","status":"done","text":"","usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":56,"at":1798899649.5950618}]' AS BLOB));
INSERT INTO "journal" VALUES('bf83c99dd9bd8953',0,CAST('[["clerk/leg/1","06040b8a7b12ed4e","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"tool_call","id":"call_4","name":"http","arguments":"{\"url\": \"https://example.com\", \"body\": [1]}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.003759}]]' AS BLOB),CAST('[{"type":"run_start","run":"bf83c99dd9bd8953","message":"6\" nails","seq":1,"at":1798899650.2167382},{"type":"node_start","node_type":"input","label":"ask","seq":2,"at":1798899650.216794,"node":"ask","path":"ask"},{"type":"node_end","status":"done","text":"6\" nails","seconds":0.00002847399991878774,"seq":3,"at":1798899650.2168157,"node":"ask","path":"ask"},{"type":"node_start","node_type":"template","label":"quoted","seq":4,"at":1798899650.2169192,"node":"quoted","path":"quoted"},{"type":"node_end","status":"done","text":"{\"item\": \"6\" nails\"}","seconds":0.000029283999538165517,"seq":5,"at":1798899650.2169447,"node":"quoted","path":"quoted"},{"type":"node_start","node_type":"template","label":"file_name","seq":6,"at":1798899650.216972,"node":"file_name","path":"file_name"},{"type":"node_end","status":"done","text":"stock.csv","seconds":0.00001265399987460114,"seq":7,"at":1798899650.2169826,"node":"file_name","path":"file_name"},{"type":"node_start","node_type":"template","label":"no_text","seq":8,"at":1798899650.2170124,"node":"no_text","path":"no_text"},{"type":"node_end","status":"done","text":"","seconds":0.000020428999050636776,"seq":9,"at":1798899650.2170255,"node":"no_text","path":"no_text"},{"type":"node_start","node_type":"template","label":"under_words","seq":10,"at":1798899650.2170508,"node":"under_words","path":"under_words"},{"type":"node_end","status":"done","text":"Items:\n[\"a\", \"b\"]","seconds":0.000010449999535921961,"seq":11,"at":1798899650.2170594,"node":"under_words","path":"under_words"},{"type":"node_start","node_type":"template","label":"accented","seq":12,"at":1798899650.2170937,"node":"accented","path":"accented"},{"type":"node_end","status":"done","text":"café","seconds":0.000010339001164538786,"seq":13,"at":1798899650.217102,"node":"accented","path":"accented"},{"type":"node_start","node_type":"map","label":"rows","seq":14,"at":1798899650.2171283,"node":"rows","path":"rows"},{"type":"node_end","status":"done","text":"","seconds":0.0001879009996628156,"seq":15,"at":1798899650.2173145,"node":"rows","path":"rows"},{"type":"node_start","node_type":"map","label":"files","seq":16,"at":1798899650.2173476,"node":"files","path":"files"},{"type":"node_end","status":"done","text":"","seconds":0.000050504999308031984,"seq":17,"at":1798899650.217394,"node":"files","path":"files"},{"type":"node_start","node_type":"map","label":"lines","seq":18,"at":1798899650.217417,"node":"lines","path":"lines"},{"type":"node_start","node_type":"router","label":"route","seq":19,"at":1798899650.2174947,"node":"route","path":"route"},{"type":"node_end","status":"done","text":"café","seconds":0.000026949999664793722,"seq":20,"at":1798899650.2175188,"node":"route","path":"route"},{"type":"node_end","status":"skipped","text":"","seconds":0,"seq":21,"at":1798899650.2175353,"node":"lookup","path":"lookup"},{"type":"node_start","node_type":"template","label":"line","parent":"lines","seq":22,"at":1798899650.217592,"node":"line","path":"lines/1/line"},{"type":"node_end","status":"done","text":"{\"line\": \"Items:\"}","seconds":0.000018724000256042928,"seq":23,"at":1798899650.2176087,"node":"line","path":"lines/1/line"},{"type":"node_start","node_type":"template","label":"line","parent":"lines","seq":24,"at":1798899650.2176268,"node":"line","path":"lines/2/line"},{"type":"node_end","status":"done","text":"{\"line\": \"[\"a\", \"b\"]\"}","seconds":0.000013285000022733584,"seq":25,"at":1798899650.2176387,"node":"line","path":"lines/2/line"},{"type":"node_end","status":"done","text":"{\"line\": \"Items:\"}\n\n{\"line\": \"[\"a\", \"b\"]\"}","seconds":0.00025898499916365836,"seq":26,"at":1798899650.2176743,"node":"lines","path":"lines"},{"type":"node_start","node_type":"agent","label":"clerk","model":"scripted","lane":"in-process","input":"## quoted\n\n{\"item\": \"6\" nails\"}\n\n## rows\n\n\n\n## files\n\n\n\n## lines\n\n[\"{\\\"line\\\": \\\"Items:\\\"}\", \"{\\\"line\\\": \\\"[\\\"a\\\", \\\"b\\\"]\\\"}\"]\n\n## route\n\ncafé","seq":27,"at":1798899650.2177825,"node":"clerk","path":"clerk"},{"type":"agentic_start","tools":["http"],"max_steps":50,"seq":28,"at":1798899650.2256026,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":1,"model":"scripted","seq":29,"at":1798899650.22567,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":1,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.003759,"calls":1,"seq":30,"at":1798899650.2293885,"node":"clerk","path":"clerk"},{"type":"agentic_step","step":1,"seq":31,"at":1798899650.2294471,"node":"clerk","path":"clerk"},{"type":"tool_start","call":"clerk/tool/1/1","tool":"http","arguments":{"url":"https://example.com","body":[1]},"seq":32,"at":1798899650.2294962,"node":"clerk","path":"clerk"},{"type":"tool_end","call":"clerk/tool/1/1","tool":"http","arguments":{"url":"https://example.com","body":[1]},"seconds":0,"error":"The arguments are wrong: Expected `str | object | null`, got `array` - at `$.body`.","seq":33,"at":1798899650.2295008,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":2,"model":"scripted","seq":34,"at":1798899650.229538,"node":"clerk","path":"clerk"}]' AS BLOB));
INSERT INTO "journal" VALUES('bf83c99dd9bd8953',1,CAST('[["clerk/leg/2","798efc6eb5a40dfc","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"```js\n{\"count\": 1}\n```"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.001497}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"```js\n{\"count\": 1}\n```","seq":35,"at":1798899650.230974,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":2,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.001497,"seq":36,"at":1798899650.2310364,"node":"clerk","path":"clerk"},{"type":"leg_retry","leg":2,"model":"scripted","error":"That answer does not fit the schema: it is not JSON (JSON is malformed: invalid character (byte 0)).","wait":0,"seq":37,"at":1798899650.231129,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":3,"model":"scripted","seq":38,"at":1798899650.231162,"node":"clerk","path":"clerk"}]' AS BLOB));
INSERT INTO "journal" VALUES('bf83c99dd9bd8953',2,CAST('[["clerk/leg/3","bc0b8ae04e26ae1a","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"{\"count\": 2}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.00112}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"{\"count\": 2}","seq":39,"at":1798899650.2322206,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":3,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.00112,"seq":40,"at":1798899650.232282,"node":"clerk","path":"clerk"},{"type":"node_end","status":"done","text":"{\"count\": 2}","seconds":0.014707619000546401,"usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":41,"at":1798899650.232428,"node":"clerk","path":"clerk"},{"type":"node_start","node_type":"approval","label":"gate","seq":42,"at":1798899650.2324793,"node":"gate","path":"gate"},{"type":"approval_request","approval":{"id":"e9d5067652b3","node":"gate","path":"gate","kind":"review","tool":null,"arguments":{"text":"{\"count\": 2}"},"effects":[],"preview":null,"basis":null,"scopes":["call"],"narrowing":null},"seq":43,"at":1798899650.2325041,"node":"gate","path":"gate"}]' AS BLOB));
INSERT INTO "journal" VALUES('bf83c99dd9bd8953',3,CAST('[]' AS BLOB),CAST('[{"type":"node_end","status":"waiting","text":"","seconds":0.00020186800065857824,"seq":44,"at":1798899650.232678,"node":"gate","path":"gate"},{"type":"run_end","status":"waiting","text":"","usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"approvals":[{"id":"e9d5067652b3","node":"gate","path":"gate","kind":"review","tool":null,"arguments":{"text":"{\"count\": 2}"},"effects":[],"preview":null,"basis":null,"scopes":["call"],"narrowing":null}],"seq":45,"at":1798899650.2327266}]' AS BLOB));
INSERT INTO "journal" VALUES('8ba5772ac19e2f77',0,CAST('[["marta/context/memories","a3382767cbd236fa","done","- Ann likes tea. (id m9e045c)"],["marta/context/revision","7376b2cbfa0ad26e","done","Be brief."],["marta/context/history","7376b2cbfa0ad26e","done",[]]]' AS BLOB),CAST('[{"type":"run_start","run":"8ba5772ac19e2f77","message":"I am Bob.","seq":1,"at":1798899650.5902781},{"type":"node_start","node_type":"input","label":"ask","seq":2,"at":1798899650.5903418,"node":"ask","path":"ask"},{"type":"node_end","status":"done","text":"I am Bob.","seconds":0.00004777899994223844,"seq":3,"at":1798899650.590383,"node":"ask","path":"ask"},{"type":"node_start","node_type":"agent","label":"marta","final":true,"model":"scripted","lane":"in-process","input":"I am Bob.","seq":4,"at":1798899650.590572,"node":"marta","path":"marta"},{"type":"agentic_start","tools":["memory_save","memory_recall","memory_forget","self_prompt"],"max_steps":50,"seq":5,"at":1798899650.598298,"node":"marta","path":"marta"},{"type":"leg_start","leg":1,"model":"scripted","seq":6,"at":1798899650.5983808,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('8ba5772ac19e2f77',1,CAST('[["marta/leg/1","568b0a2a9188338d","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"tool_call","id":"call_5","name":"self_prompt","arguments":"{\"prompt\": \"Be brief and kind.\"}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.003545}],["marta/tool/1/1","","started",null]]' AS BLOB),CAST('[{"type":"leg_end","leg":1,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.003545,"calls":1,"seq":7,"at":1798899650.601885,"node":"marta","path":"marta"},{"type":"agentic_step","step":1,"seq":8,"at":1798899650.6019502,"node":"marta","path":"marta"},{"type":"tool_start","call":"marta/tool/1/1","tool":"self_prompt","arguments":{"prompt":"Be brief and kind."},"seq":9,"at":1798899650.6020048,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('8ba5772ac19e2f77',2,CAST('[["marta/tool/1/1","2e54f5a7bf6e3bc2","done",{"text":"Saved as revision 2.","seconds":0.000501}]]' AS BLOB),CAST('[{"type":"memory_update","action":"revise","id":"2","text":"Be brief and kind.","seq":10,"at":1798899650.6027153,"node":"marta","path":"marta"},{"type":"tool_end","call":"marta/tool/1/1","tool":"self_prompt","arguments":{"prompt":"Be brief and kind."},"seconds":0.000501,"result":"Saved as revision 2.","seq":11,"at":1798899650.6028152,"node":"marta","path":"marta"},{"type":"leg_start","leg":2,"model":"scripted","seq":12,"at":1798899650.6029315,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('cd0bee0178057c4a',0,CAST('[["marta/context/memories","a3382767cbd236fa","done",""],["marta/context/revision","7376b2cbfa0ad26e","done",""]]' AS BLOB),CAST('[{"type":"run_start","run":"cd0bee0178057c4a","message":"Hello.","seq":1,"at":1798899652.598146},{"type":"node_start","node_type":"input","label":"ask","seq":2,"at":1798899652.5982292,"node":"ask","path":"ask"},{"type":"node_end","status":"done","text":"Hello.","seconds":0.00002906500048993621,"seq":3,"at":1798899652.5982518,"node":"ask","path":"ask"},{"type":"node_start","node_type":"agent","label":"marta","final":true,"model":"scripted","lane":"in-process","input":"Hello.","seq":4,"at":1798899652.598327,"node":"marta","path":"marta"},{"type":"agentic_start","tools":["memory_save","memory_recall","memory_forget","self_prompt"],"max_steps":50,"seq":5,"at":1798899652.5986931,"node":"marta","path":"marta"},{"type":"leg_start","leg":1,"model":"scripted","seq":6,"at":1798899652.599146,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('cd0bee0178057c4a',1,CAST('[["marta/leg/1","3a8645617af69d9a","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"Good evening."}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.12556}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"Good evening.","seq":7,"at":1798899652.723739,"node":"marta","path":"marta"},{"type":"leg_end","leg":1,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.12556,"seq":8,"at":1798899652.7242846,"node":"marta","path":"marta"},{"type":"node_end","status":"done","text":"Good evening.","seconds":0.12610880799911683,"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seq":9,"at":1798899652.7244,"node":"marta","path":"marta"},{"type":"run_end","status":"done","text":"Good evening.","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seq":10,"at":1798899652.7244327}]' AS BLOB));
CREATE TABLE links (
    digest TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    flow TEXT NOT NULL,
    -- Messages a minute, from all its visitors together.
    rate BIGINT NOT NULL,
    created DOUBLE PRECISION NOT NULL
);
CREATE TABLE memories (
    flow TEXT NOT NULL,
    node TEXT NOT NULL,
    account TEXT NOT NULL,
    id TEXT NOT NULL,
    text TEXT NOT NULL,
    importance BIGINT NOT NULL,
    saved DOUBLE PRECISION NOT NULL,
    vector BYTEA,
    PRIMARY KEY (flow, account, node, id)
);
INSERT INTO "memories" VALUES('/flows/inn.yaml','marta','','m9e045c','Ann likes tea.',3,1.79889964846627950665e+09,NULL);
CREATE TABLE migrations (name TEXT PRIMARY KEY);
INSERT INTO "migrations" VALUES('001_journal');
INSERT INTO "migrations" VALUES('002_grants');
INSERT INTO "migrations" VALUES('003_conversations');
INSERT INTO "migrations" VALUES('004_stops');
INSERT INTO "migrations" VALUES('005_accounts');
INSERT INTO "migrations" VALUES('006_ledger');
INSERT INTO "migrations" VALUES('007_orders');
INSERT INTO "migrations" VALUES('008_chats');
CREATE TABLE orders (
    run TEXT PRIMARY KEY,
    -- Its workflow's id. A run that goes on after a wait has a new one.
    id TEXT NOT NULL UNIQUE,
    -- When to make sure that Temporal has it.
    due DOUBLE PRECISION NOT NULL,
    -- When the latest attempt began, by Temporal's clock, and how many there have been.
    taken DOUBLE PRECISION NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- Someone reads its text as it comes.
    followed BOOLEAN NOT NULL DEFAULT FALSE,
    -- It has put a question to a person.
    asking BOOLEAN NOT NULL DEFAULT FALSE,
    spark TEXT
);
CREATE TABLE revisions (
    flow TEXT NOT NULL,
    node TEXT NOT NULL,
    account TEXT NOT NULL,
    number BIGINT NOT NULL,
    text TEXT NOT NULL,
    run TEXT NOT NULL,
    saved DOUBLE PRECISION NOT NULL,
    active BOOLEAN NOT NULL,
    PRIMARY KEY (flow, account, node, number)
);
INSERT INTO "revisions" VALUES('/flows/inn.yaml','marta','',1,'Be brief.','b75aec79a1012a1f',1.79889964883693361276e+09,0);
INSERT INTO "revisions" VALUES('/flows/inn.yaml','marta','',2,'Be brief and kind.','8ba5772ac19e2f77',1798899650.60256,1);
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    path TEXT,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    message TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT,
    started DOUBLE PRECISION NOT NULL,
    ended DOUBLE PRECISION,
    input_tokens BIGINT NOT NULL DEFAULT 0,
    output_tokens BIGINT NOT NULL DEFAULT 0,
    cost_usd DOUBLE PRECISION,
    -- The process that drives the run, while one does.
    driver TEXT,
    options BYTEA NOT NULL
, chat TEXT);
INSERT INTO "runs" VALUES('b75aec79a1012a1f','/flows/inn.yaml','Inn','98b5917c7ed2b570039fca52b8db9cff','I am Ann.','done',NULL,1.79889964845445942875e+09,1.79889964884156417848e+09,30,15,6.0e-05,NULL,CAST('{"message":"I am Ann.","lane":"in-process","session":"ann","timezone":"UTC","started":1798899648.4219766}' AS BLOB),NULL);
INSERT INTO "runs" VALUES('f528c4d3824dbc05','/flows/order.yaml','Order','0fbf9fad08a162e7f44768962de70c82','6" nails','done',NULL,1.79889964921279907231e+09,1.79889964959506177904e+09,30,15,6.0e-05,NULL,CAST('{"message":"6\" nails","lane":"in-process","timezone":"UTC","attachments":[{"type":"attachment","media_type":"text/plain","data":"QnkgRnJpZGF5Lgo=","name":"note.txt"}],"started":1798899649.1886415}' AS BLOB),NULL);
INSERT INTO "runs" VALUES('bf83c99dd9bd8953','/flows/order.yaml','Order','0fbf9fad08a162e7f44768962de70c82','6" nails','waiting',NULL,1.79889965021560978893e+09,1.79889965023272657392e+09,30,15,6.0e-05,NULL,CAST('{"message":"6\" nails","lane":"in-process","timezone":"UTC","attachments":[{"type":"attachment","media_type":"text/plain","data":"QnkgRnJpZGF5Lgo=","name":"note.txt"}],"started":1798899650.1911218}' AS BLOB),NULL);
INSERT INTO "runs" VALUES('8ba5772ac19e2f77','/flows/inn.yaml','Inn','98b5917c7ed2b570039fca52b8db9cff','I am Bob.','running',NULL,1.79889965058913350098e+09,NULL,0,0,NULL,'18977-e6e17e1ab3fb/0',CAST('{"message":"I am Bob.","lane":"in-process","session":"bob","timezone":"UTC","started":1798899650.5692832}' AS BLOB),NULL);
INSERT INTO "runs" VALUES('cd0bee0178057c4a','/flows/inn.yaml','Inn','98b5917c7ed2b570039fca52b8db9cff','Hello.','done',NULL,1.79889965259749794006e+09,1.79889965272443270679e+09,10,5,2.0e-05,NULL,CAST('{"message":"Hello.","lane":"in-process","account":"ann","identity":"inn","served":true,"timezone":"UTC","started":1798899652.5971682}' AS BLOB),NULL);
CREATE TABLE schedules (
    flow TEXT PRIMARY KEY,
    timetable TEXT NOT NULL,
    reached DOUBLE PRECISION NOT NULL
);
CREATE TABLE served_runs (
    run TEXT PRIMARY KEY,
    -- Whose it is: an account, a visitor to one of its links, or '' for a trigger.
    owner TEXT NOT NULL,
    account TEXT NOT NULL,
    flow TEXT NOT NULL,
    session TEXT,
    accepted DOUBLE PRECISION NOT NULL,
    idempotency_key TEXT,
    -- A digest of the request that brought the key.
    request TEXT,
    -- A server that was shutting down stopped it, for another to go on with.
    suspended BOOLEAN NOT NULL DEFAULT FALSE,
    crashes BIGINT NOT NULL DEFAULT 0
);
INSERT INTO "served_runs" VALUES('cd0bee0178057c4a','ann','ann','inn',NULL,1.79889965259739828106e+09,NULL,NULL,0,0);
CREATE TABLE sparks (
    -- The run, and the tool call in it, that started the spark.
    id TEXT PRIMARY KEY,
    flow TEXT NOT NULL,
    node TEXT NOT NULL,
    account TEXT NOT NULL,
    session TEXT NOT NULL,
    parent TEXT NOT NULL,
    task TEXT NOT NULL,
    -- Dollars of the parent's budget: those set aside for it, and at its end those it spent.
    dollars DOUBLE PRECISION NOT NULL,
    started DOUBLE PRECISION NOT NULL,
    expires_after DOUBLE PRECISION NOT NULL,
    driver TEXT NOT NULL,
    ended DOUBLE PRECISION,
    status TEXT NOT NULL DEFAULT 'running',
    result TEXT NOT NULL DEFAULT '',
    -- The run that was handed the result.
    receiver TEXT
);
CREATE TABLE stops (run TEXT PRIMARY KEY);
CREATE TABLE turns (
    -- The run, and the agent's activation in it.
    id TEXT PRIMARY KEY,
    flow TEXT NOT NULL,
    node TEXT NOT NULL,
    account TEXT NOT NULL,
    session TEXT NOT NULL,
    number BIGINT NOT NULL,
    run TEXT NOT NULL,
    ended DOUBLE PRECISION NOT NULL,
    -- JSON: the input, any tool calls and their results, and the answer.
    messages BYTEA NOT NULL
);
INSERT INTO "turns" VALUES('b75aec79a1012a1f/marta','/flows/inn.yaml','marta','','ann',1,'b75aec79a1012a1f',1.79889964884143972395e+09,CAST('[{"role":"user","parts":[{"type":"text","text":"I am Ann."}]},{"role":"assistant","parts":[{"type":"text","text":"Welcome, Ann."}]}]' AS BLOB));
CREATE INDEX runs_by_start ON runs (started);
CREATE INDEX grants_by_flow ON grants (flow);
CREATE INDEX turns_in_order ON turns (flow, account, session, node, number);
CREATE INDEX sparks_by_character ON sparks (flow, account, node, started);
CREATE INDEX sparks_by_parent ON sparks (parent);
CREATE INDEX served_runs_by_owner ON served_runs (owner, accepted);
CREATE UNIQUE INDEX served_runs_by_key ON served_runs (owner, idempotency_key)
    WHERE idempotency_key IS NOT NULL;
CREATE INDEX served_runs_suspended ON served_runs (accepted) WHERE suspended;
CREATE INDEX runs_unfinished ON runs (status) WHERE status = 'running' OR status = 'waiting';
CREATE INDEX credit_holds_by_account ON credit_holds (account, driver);
CREATE INDEX orders_by_due ON orders (due);
CREATE INDEX runs_by_chat ON runs (path, chat) WHERE chat IS NOT NULL;
COMMIT;
