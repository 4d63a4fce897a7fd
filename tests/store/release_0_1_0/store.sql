-- A store as Plait 0.1.0 wrote it, with its flows in /flows. Never record it again.
BEGIN TRANSACTION;
CREATE TABLE account_keys (
    digest TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL
);
INSERT INTO "account_keys" VALUES('d3f6f8276905da7002939d731e216ddc08e90f67fbf5f9ca156ee2c99c46a8b8','afd5dc4617','ann',1.79889889083084917069e+09);
CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    approver BOOLEAN NOT NULL,
    max_runs BIGINT NOT NULL,
    -- Requests a minute. 0 is no limit.
    rate BIGINT NOT NULL,
    max_request_bytes BIGINT NOT NULL,
    created DOUBLE PRECISION NOT NULL
);
INSERT INTO "accounts" VALUES('ann',0,100,0,4000000,1.79889889083042383188e+09);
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
INSERT INTO "flows" VALUES('b1df044f74ad62dd5dc3d88d36a193a4',CAST('{"text":"# Each branch gives the clerk something that a later edition works out otherwise.\nplait: 1\nname: Order\nnodes:\n  ask: {type: input, message: ''6\" nails''}\n  quoted: {type: template, text: ''{\"item\": \"{{input}}\"}''}\n  file_name: {type: template, text: stock.csv}\n  no_text: {type: template, text: \"\"}\n  under_words: {type: template, text: \"Items:\\n[\\\"a\\\", \\\"b\\\"]\"}\n  accented: {type: template, text: \"cafe\\u0301\"}\n  rows: {type: map, split: csv, nodes: [row]}\n  files: {type: map, nodes: [file]}\n  lines: {type: map, nodes: [line]}\n  row: {type: template}\n  file: {type: template}\n  line: {type: template, text: ''{\"line\": \"{{input}}\"}''}\n  route: {type: router, routes: {drink: {contains: café}}}\n  clerk: {type: agent, tools: [http], output_schema: {type: object}}\n  gate: {type: approval}\n  send: {type: template, text: \"Sent {{input}}\"}\nwires:\n  - ask -> quoted -> clerk\n  - ask -> file_name -> rows -> clerk\n  - ask -> no_text -> files -> clerk\n  - ask -> under_words -> lines.items -> clerk\n  - ask -> accented -> route.otherwise -> clerk\n  - clerk -> gate -> send\n","path":"/flows/order.yaml","folder":"/flows","subflows":{}}' AS BLOB));
CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    flow TEXT NOT NULL,
    granted DOUBLE PRECISION NOT NULL,
    -- JSON: the tool, its effects, and any narrowing.
    permit BYTEA NOT NULL,
    -- JSON: the digest of each file of the flow, by path.
    files BYTEA NOT NULL
);
INSERT INTO "grants" VALUES('c80feb4a','/flows/inn.yaml',1.79889888624153351784e+09,CAST('{"tool":"self_prompt","effects":["write"],"only":null}' AS BLOB),CAST('{"/flows/inn.yaml":"77bf698f53086b11dc1977c9cc0c662a"}' AS BLOB));
CREATE TABLE journal (
    run TEXT NOT NULL,
    page BIGINT NOT NULL,
    steps BYTEA NOT NULL,
    events BYTEA NOT NULL,
    PRIMARY KEY (run, page)
);
INSERT INTO "journal" VALUES('d32e3699125df6f0',0,CAST('[["marta/context/memories","a3382767cbd236fa","done",""],["marta/context/revision","7376b2cbfa0ad26e","done",""],["marta/context/history","7376b2cbfa0ad26e","done",[]]]' AS BLOB),CAST('[{"type":"run_start","run":"d32e3699125df6f0","message":"I am Ann.","seq":1,"at":1798898885.6054852},{"type":"node_start","node_type":"input","label":"ask","seq":2,"at":1798898885.6055498,"node":"ask","path":"ask"},{"type":"node_end","status":"done","text":"I am Ann.","seconds":0.000030197001251508482,"seq":3,"at":1798898885.6055727,"node":"ask","path":"ask"},{"type":"node_start","node_type":"agent","label":"marta","final":true,"model":"scripted","lane":"in-process","input":"I am Ann.","seq":4,"at":1798898885.6056664,"node":"marta","path":"marta"},{"type":"agentic_start","tools":["memory_save","memory_recall","memory_forget","self_prompt"],"max_steps":50,"seq":5,"at":1798898885.6113596,"node":"marta","path":"marta"},{"type":"leg_start","leg":1,"model":"scripted","seq":6,"at":1798898885.6114237,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('d32e3699125df6f0',1,CAST('[["marta/leg/1","62fa63c297f8138c","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"tool_call","id":"call_1","name":"memory_save","arguments":"{\"text\": \"Ann likes tea.\", \"importance\": 3}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.012298}],["marta/tool/1/1","ccbef2375da41e00","done",{"text":"Saved as m2400ae.","seconds":0.000434}]]' AS BLOB),CAST('[{"type":"leg_end","leg":1,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.012298,"calls":1,"seq":7,"at":1798898885.6236885,"node":"marta","path":"marta"},{"type":"agentic_step","step":1,"seq":8,"at":1798898885.6237595,"node":"marta","path":"marta"},{"type":"tool_start","call":"marta/tool/1/1","tool":"memory_save","arguments":{"text":"Ann likes tea.","importance":3},"seq":9,"at":1798898885.6238453,"node":"marta","path":"marta"},{"type":"memory_update","action":"save","id":"m2400ae","text":"Ann likes tea.","seq":10,"at":1798898885.6242714,"node":"marta","path":"marta"},{"type":"tool_end","call":"marta/tool/1/1","tool":"memory_save","arguments":{"text":"Ann likes tea.","importance":3},"seconds":0.000434,"result":"Saved as m2400ae.","seq":11,"at":1798898885.6243107,"node":"marta","path":"marta"},{"type":"leg_start","leg":2,"model":"scripted","seq":12,"at":1798898885.624381,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('d32e3699125df6f0',2,CAST('[["marta/leg/2","5c6a0c4194446a57","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"tool_call","id":"call_2","name":"self_prompt","arguments":"{\"prompt\": \"Be brief.\"}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.002}]]' AS BLOB),CAST('[{"type":"leg_end","leg":2,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.002,"calls":1,"seq":13,"at":1798898885.6263807,"node":"marta","path":"marta"},{"type":"agentic_step","step":2,"seq":14,"at":1798898885.626424,"node":"marta","path":"marta"},{"type":"tool_start","call":"marta/tool/2/1","tool":"self_prompt","arguments":{"prompt":"Be brief."},"seq":15,"at":1798898885.6264603,"node":"marta","path":"marta"},{"type":"approval_request","approval":{"id":"e11eda51bcaa","node":"marta","path":"marta","kind":"permission","tool":"self_prompt","arguments":{"prompt":"Be brief."},"effects":["write"],"preview":"--- now\n+++ revised\n@@ -0,0 +1 @@\n+Be brief.","basis":null,"scopes":["call","run","always"],"narrowing":null},"seq":16,"at":1798898885.6267583,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('d32e3699125df6f0',3,CAST('[]' AS BLOB),CAST('[{"type":"node_end","status":"waiting","text":"","seconds":0.021287465999193955,"usage":{"input_tokens":20,"output_tokens":10,"cost_usd":0.00004},"seq":17,"at":1798898885.6268997,"node":"marta","path":"marta"},{"type":"run_end","status":"waiting","text":"","usage":{"input_tokens":20,"output_tokens":10,"cost_usd":0.00004},"approvals":[{"id":"e11eda51bcaa","node":"marta","path":"marta","kind":"permission","tool":"self_prompt","arguments":{"prompt":"Be brief."},"effects":["write"],"preview":"--- now\n+++ revised\n@@ -0,0 +1 @@\n+Be brief.","basis":null,"scopes":["call","run","always"],"narrowing":null}],"seq":18,"at":1798898885.6269455}]' AS BLOB));
INSERT INTO "journal" VALUES('d32e3699125df6f0',4,CAST('[["marta/tool/2/1/permission","1b70250dd658b768","done",{"approved":true,"scope":"always"}],["marta/tool/2/1","","started",null]]' AS BLOB),CAST('[{"type":"run_start","run":"d32e3699125df6f0","message":"I am Ann.","resumed":true,"seq":19,"at":1798898886.2340505},{"type":"node_start","node_type":"agent","label":"marta","final":true,"model":"scripted","lane":"in-process","input":"I am Ann.","seq":20,"at":1798898886.2382545,"node":"marta","path":"marta"},{"type":"approval_answer","id":"e11eda51bcaa","approved":true,"seq":21,"at":1798898886.2416768,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('d32e3699125df6f0',5,CAST('[["marta/tool/2/1","6c523f2431fadb89","done",{"text":"Saved as revision 1.","seconds":0.000718}]]' AS BLOB),CAST('[{"type":"memory_update","action":"revise","id":"1","text":"Be brief.","seq":22,"at":1798898886.242299,"node":"marta","path":"marta"},{"type":"tool_end","call":"marta/tool/2/1","tool":"self_prompt","arguments":{"prompt":"Be brief."},"seconds":0.000718,"result":"Saved as revision 1.","seq":23,"at":1798898886.2424464,"node":"marta","path":"marta"},{"type":"leg_start","leg":3,"model":"scripted","seq":24,"at":1798898886.2425754,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('d32e3699125df6f0',6,CAST('[["marta/leg/3","ff67fcf77d553264","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"Welcome, Ann."}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.003427}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"Welcome, Ann.","seq":25,"at":1798898886.2457507,"node":"marta","path":"marta"},{"type":"leg_end","leg":3,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.003427,"seq":26,"at":1798898886.2459688,"node":"marta","path":"marta"},{"type":"node_end","status":"done","text":"Welcome, Ann.","seconds":0.011922166000658763,"usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":27,"at":1798898886.2460725,"node":"marta","path":"marta"},{"type":"run_end","status":"done","text":"Welcome, Ann.","usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":28,"at":1798898886.2501998}]' AS BLOB));
INSERT INTO "journal" VALUES('004c1cfc2d55b311',0,CAST('[["clerk/leg/1","1fedcb1385e9b181","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"tool_call","id":"call_3","name":"http","arguments":"{\"url\": \"https://example.com\", \"body\": [1]}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.009306}]]' AS BLOB),CAST('[{"type":"run_start","run":"004c1cfc2d55b311","message":"6\" nails","seq":1,"at":1798898886.8073168},{"type":"node_start","node_type":"input","label":"ask","seq":2,"at":1798898886.807367,"node":"ask","path":"ask"},{"type":"node_end","status":"done","text":"6\" nails","seconds":0.000026339999749325216,"seq":3,"at":1798898886.8073878,"node":"ask","path":"ask"},{"type":"node_start","node_type":"template","label":"quoted","seq":4,"at":1798898886.8074825,"node":"quoted","path":"quoted"},{"type":"node_end","status":"done","text":"{\"item\": \"6\" nails\"}","seconds":0.0000257480005529942,"seq":5,"at":1798898886.8075047,"node":"quoted","path":"quoted"},{"type":"node_start","node_type":"template","label":"file_name","seq":6,"at":1798898886.8075318,"node":"file_name","path":"file_name"},{"type":"node_end","status":"done","text":"stock.csv","seconds":0.00001212299866892863,"seq":7,"at":1798898886.8075416,"node":"file_name","path":"file_name"},{"type":"node_start","node_type":"template","label":"no_text","seq":8,"at":1798898886.8075662,"node":"no_text","path":"no_text"},{"type":"node_end","status":"done","text":"","seconds":0.000015038000128697604,"seq":9,"at":1798898886.8075783,"node":"no_text","path":"no_text"},{"type":"node_start","node_type":"template","label":"under_words","seq":10,"at":1798898886.807603,"node":"under_words","path":"under_words"},{"type":"node_end","status":"done","text":"Items:\n[\"a\", \"b\"]","seconds":0.000010239000403089449,"seq":11,"at":1798898886.8076115,"node":"under_words","path":"under_words"},{"type":"node_start","node_type":"template","label":"accented","seq":12,"at":1798898886.8076305,"node":"accented","path":"accented"},{"type":"node_end","status":"done","text":"café","seconds":9.59799945121631e-6,"seq":13,"at":1798898886.8076382,"node":"accented","path":"accented"},{"type":"node_start","node_type":"map","label":"rows","seq":14,"at":1798898886.8076587,"node":"rows","path":"rows"},{"type":"node_end","status":"done","text":"","seconds":0.0001919090009323554,"seq":15,"at":1798898886.807853,"node":"rows","path":"rows"},{"type":"node_start","node_type":"map","label":"files","seq":16,"at":1798898886.8078856,"node":"files","path":"files"},{"type":"node_end","status":"done","text":"","seconds":0.00004959299985785037,"seq":17,"at":1798898886.8079314,"node":"files","path":"files"},{"type":"node_start","node_type":"map","label":"lines","seq":18,"at":1798898886.8079545,"node":"lines","path":"lines"},{"type":"node_start","node_type":"router","label":"route","seq":19,"at":1798898886.8080256,"node":"route","path":"route"},{"type":"node_end","status":"done","text":"café","seconds":0.000024024999220273457,"seq":20,"at":1798898886.8080473,"node":"route","path":"route"},{"type":"node_start","node_type":"template","label":"line","parent":"lines","seq":21,"at":1798898886.808102,"node":"line","path":"lines/1/line"},{"type":"node_end","status":"done","text":"{\"line\": \"Items:\"}","seconds":0.000018524000552133657,"seq":22,"at":1798898886.8081183,"node":"line","path":"lines/1/line"},{"type":"node_start","node_type":"template","label":"line","parent":"lines","seq":23,"at":1798898886.8081367,"node":"line","path":"lines/2/line"},{"type":"node_end","status":"done","text":"{\"line\": \"[\"a\", \"b\"]\"}","seconds":0.000013494998711394146,"seq":24,"at":1798898886.8081484,"node":"line","path":"lines/2/line"},{"type":"node_end","status":"done","text":"{\"line\": \"Items:\"}\n\n{\"line\": \"[\"a\", \"b\"]\"}","seconds":0.00022964999880059622,"seq":25,"at":1798898886.8081825,"node":"lines","path":"lines"},{"type":"node_start","node_type":"agent","label":"clerk","model":"scripted","lane":"in-process","input":"## quoted\n\n{\"item\": \"6\" nails\"}\n\n## rows\n\n\n\n## files\n\n\n\n## lines\n\n[\"{\\\"line\\\": \\\"Items:\\\"}\", \"{\\\"line\\\": \\\"[\\\"a\\\", \\\"b\\\"]\\\"}\"]\n\n## route\n\ncafé","seq":26,"at":1798898886.8082795,"node":"clerk","path":"clerk"},{"type":"agentic_start","tools":["http"],"max_steps":50,"seq":27,"at":1798898886.822756,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":1,"model":"scripted","seq":28,"at":1798898886.8228323,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":1,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.009306,"calls":1,"seq":29,"at":1798898886.8320878,"node":"clerk","path":"clerk"},{"type":"agentic_step","step":1,"seq":30,"at":1798898886.83215,"node":"clerk","path":"clerk"},{"type":"tool_start","call":"clerk/tool/1/1","tool":"http","arguments":{"url":"https://example.com","body":[1]},"seq":31,"at":1798898886.8321967,"node":"clerk","path":"clerk"},{"type":"tool_end","call":"clerk/tool/1/1","tool":"http","arguments":{"url":"https://example.com","body":[1]},"seconds":0,"error":"The arguments are wrong: Expected `str | object | null`, got `array` - at `$.body`.","seq":32,"at":1798898886.8322015,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":2,"model":"scripted","seq":33,"at":1798898886.8322358,"node":"clerk","path":"clerk"}]' AS BLOB));
INSERT INTO "journal" VALUES('004c1cfc2d55b311',1,CAST('[["clerk/leg/2","fed42ac179630b27","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"```js\n{\"count\": 1}\n```"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.002707}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"```js\n{\"count\": 1}\n```","seq":34,"at":1798898886.8348932,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":2,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.002707,"seq":35,"at":1798898886.8349435,"node":"clerk","path":"clerk"},{"type":"leg_retry","leg":2,"model":"scripted","error":"That answer does not fit the schema: it is not JSON (JSON is malformed: invalid character (byte 0)).","wait":0,"seq":36,"at":1798898886.835012,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":3,"model":"scripted","seq":37,"at":1798898886.835042,"node":"clerk","path":"clerk"}]' AS BLOB));
INSERT INTO "journal" VALUES('004c1cfc2d55b311',2,CAST('[["clerk/leg/3","86ede403e8100c6b","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"{\"count\": 2}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.003859}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"{\"count\": 2}","seq":38,"at":1798898886.8388484,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":3,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.003859,"seq":39,"at":1798898886.838901,"node":"clerk","path":"clerk"},{"type":"node_end","status":"done","text":"{\"count\": 2}","seconds":0.03080489999956626,"usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":40,"at":1798898886.839031,"node":"clerk","path":"clerk"},{"type":"node_start","node_type":"approval","label":"gate","seq":41,"at":1798898886.8390825,"node":"gate","path":"gate"},{"type":"approval_request","approval":{"id":"e9d5067652b3","node":"gate","path":"gate","kind":"review","tool":null,"arguments":{"text":"{\"count\": 2}"},"effects":[],"preview":null,"basis":null,"scopes":["call"],"narrowing":null},"seq":42,"at":1798898886.839106,"node":"gate","path":"gate"}]' AS BLOB));
INSERT INTO "journal" VALUES('004c1cfc2d55b311',3,CAST('[]' AS BLOB),CAST('[{"type":"node_end","status":"waiting","text":"","seconds":0.00018712999917624984,"seq":43,"at":1798898886.8392665,"node":"gate","path":"gate"},{"type":"run_end","status":"waiting","text":"","usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"approvals":[{"id":"e9d5067652b3","node":"gate","path":"gate","kind":"review","tool":null,"arguments":{"text":"{\"count\": 2}"},"effects":[],"preview":null,"basis":null,"scopes":["call"],"narrowing":null}],"seq":44,"at":1798898886.8393128}]' AS BLOB));
INSERT INTO "journal" VALUES('004c1cfc2d55b311',4,CAST('[["gate/review","d7f7e521e120fc37","done",{"approved":false}]]' AS BLOB),CAST('[{"type":"run_start","run":"004c1cfc2d55b311","message":"6\" nails","resumed":true,"seq":45,"at":1798898887.3887835},{"type":"node_start","node_type":"agent","label":"clerk","model":"scripted","lane":"in-process","input":"## quoted\n\n{\"item\": \"6\" nails\"}\n\n## rows\n\n\n\n## files\n\n\n\n## lines\n\n[\"{\\\"line\\\": \\\"Items:\\\"}\", \"{\\\"line\\\": \\\"[\\\"a\\\", \\\"b\\\"]\\\"}\"]\n\n## route\n\ncafé","seq":46,"at":1798898887.4011214,"node":"clerk","path":"clerk"},{"type":"tool_end","call":"clerk/tool/1/1","tool":"http","arguments":{"url":"https://example.com","body":[1]},"seconds":0,"error":"The arguments are wrong: Expected `str | object | null`, got `array` - at `$.body`.","seq":47,"at":1798898887.4011512,"node":"clerk","path":"clerk"},{"type":"leg_retry","leg":2,"model":"scripted","error":"That answer does not fit the schema: it is not JSON (JSON is malformed: invalid character (byte 0)).","wait":0,"seq":48,"at":1798898887.4014044,"node":"clerk","path":"clerk"},{"type":"node_end","status":"done","text":"{\"count\": 2}","seconds":0.011993669000730733,"usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":49,"at":1798898887.4016063,"node":"clerk","path":"clerk"},{"type":"node_start","node_type":"approval","label":"gate","seq":50,"at":1798898887.401724,"node":"gate","path":"gate"},{"type":"approval_answer","id":"e9d5067652b3","approved":false,"seq":51,"at":1798898887.4017625,"node":"gate","path":"gate"},{"type":"node_end","status":"done","text":"","seconds":0.0000952179998421343,"seq":52,"at":1798898887.4018164,"node":"gate","path":"gate"},{"type":"node_end","status":"skipped","text":"","seconds":0,"seq":53,"at":1798898887.4018965,"node":"send","path":"send"}]' AS BLOB));
INSERT INTO "journal" VALUES('004c1cfc2d55b311',5,CAST('[]' AS BLOB),CAST('[{"type":"run_end","status":"done","text":"","usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":54,"at":1798898887.4021864}]' AS BLOB));
INSERT INTO "journal" VALUES('0e2d0036c4128ed4',0,CAST('[["clerk/leg/1","1fedcb1385e9b181","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"tool_call","id":"call_4","name":"http","arguments":"{\"url\": \"https://example.com\", \"body\": [1]}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.008828}]]' AS BLOB),CAST('[{"type":"run_start","run":"0e2d0036c4128ed4","message":"6\" nails","seq":1,"at":1798898888.4165516},{"type":"node_start","node_type":"input","label":"ask","seq":2,"at":1798898888.4166083,"node":"ask","path":"ask"},{"type":"node_end","status":"done","text":"6\" nails","seconds":0.000029844999517081305,"seq":3,"at":1798898888.4166322,"node":"ask","path":"ask"},{"type":"node_start","node_type":"template","label":"quoted","seq":4,"at":1798898888.4167385,"node":"quoted","path":"quoted"},{"type":"node_end","status":"done","text":"{\"item\": \"6\" nails\"}","seconds":0.000027521999072632752,"seq":5,"at":1798898888.416762,"node":"quoted","path":"quoted"},{"type":"node_start","node_type":"template","label":"file_name","seq":6,"at":1798898888.4167888,"node":"file_name","path":"file_name"},{"type":"node_end","status":"done","text":"stock.csv","seconds":0.000012272999811102636,"seq":7,"at":1798898888.4167988,"node":"file_name","path":"file_name"},{"type":"node_start","node_type":"template","label":"no_text","seq":8,"at":1798898888.4168441,"node":"no_text","path":"no_text"},{"type":"node_end","status":"done","text":"","seconds":0.000031338000553660095,"seq":9,"at":1798898888.416873,"node":"no_text","path":"no_text"},{"type":"node_start","node_type":"template","label":"under_words","seq":10,"at":1798898888.4169016,"node":"under_words","path":"under_words"},{"type":"node_end","status":"done","text":"Items:\n[\"a\", \"b\"]","seconds":0.000011631998859229498,"seq":11,"at":1798898888.4169111,"node":"under_words","path":"under_words"},{"type":"node_start","node_type":"template","label":"accented","seq":12,"at":1798898888.4169312,"node":"accented","path":"accented"},{"type":"node_end","status":"done","text":"café","seconds":0.00001004899968393147,"seq":13,"at":1798898888.416939,"node":"accented","path":"accented"},{"type":"node_start","node_type":"map","label":"rows","seq":14,"at":1798898888.4169605,"node":"rows","path":"rows"},{"type":"node_end","status":"done","text":"","seconds":0.0002114060007443186,"seq":15,"at":1798898888.4171798,"node":"rows","path":"rows"},{"type":"node_start","node_type":"map","label":"files","seq":16,"at":1798898888.4172149,"node":"files","path":"files"},{"type":"node_end","status":"done","text":"","seconds":0.000054182000894797966,"seq":17,"at":1798898888.417265,"node":"files","path":"files"},{"type":"node_start","node_type":"map","label":"lines","seq":18,"at":1798898888.4172883,"node":"lines","path":"lines"},{"type":"node_start","node_type":"router","label":"route","seq":19,"at":1798898888.417366,"node":"route","path":"route"},{"type":"node_end","status":"done","text":"café","seconds":0.000025707999157020822,"seq":20,"at":1798898888.4173896,"node":"route","path":"route"},{"type":"node_start","node_type":"template","label":"line","parent":"lines","seq":21,"at":1798898888.4174485,"node":"line","path":"lines/1/line"},{"type":"node_end","status":"done","text":"{\"line\": \"Items:\"}","seconds":0.000019617000361904502,"seq":22,"at":1798898888.4174657,"node":"line","path":"lines/1/line"},{"type":"node_start","node_type":"template","label":"line","parent":"lines","seq":23,"at":1798898888.4174838,"node":"line","path":"lines/2/line"},{"type":"node_end","status":"done","text":"{\"line\": \"[\"a\", \"b\"]\"}","seconds":0.00001400600012857467,"seq":24,"at":1798898888.417496,"node":"line","path":"lines/2/line"},{"type":"node_end","status":"done","text":"{\"line\": \"Items:\"}\n\n{\"line\": \"[\"a\", \"b\"]\"}","seconds":0.0002459600000292994,"seq":25,"at":1798898888.4175327,"node":"lines","path":"lines"},{"type":"node_start","node_type":"agent","label":"clerk","model":"scripted","lane":"in-process","input":"## quoted\n\n{\"item\": \"6\" nails\"}\n\n## rows\n\n\n\n## files\n\n\n\n## lines\n\n[\"{\\\"line\\\": \\\"Items:\\\"}\", \"{\\\"line\\\": \\\"[\\\"a\\\", \\\"b\\\"]\\\"}\"]\n\n## route\n\ncafé","seq":26,"at":1798898888.4176493,"node":"clerk","path":"clerk"},{"type":"agentic_start","tools":["http"],"max_steps":50,"seq":27,"at":1798898888.4310985,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":1,"model":"scripted","seq":28,"at":1798898888.431193,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":1,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.008828,"calls":1,"seq":29,"at":1798898888.439962,"node":"clerk","path":"clerk"},{"type":"agentic_step","step":1,"seq":30,"at":1798898888.440041,"node":"clerk","path":"clerk"},{"type":"tool_start","call":"clerk/tool/1/1","tool":"http","arguments":{"url":"https://example.com","body":[1]},"seq":31,"at":1798898888.4400983,"node":"clerk","path":"clerk"},{"type":"tool_end","call":"clerk/tool/1/1","tool":"http","arguments":{"url":"https://example.com","body":[1]},"seconds":0,"error":"The arguments are wrong: Expected `str | object | null`, got `array` - at `$.body`.","seq":32,"at":1798898888.440104,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":2,"model":"scripted","seq":33,"at":1798898888.4401438,"node":"clerk","path":"clerk"}]' AS BLOB));
INSERT INTO "journal" VALUES('0e2d0036c4128ed4',1,CAST('[["clerk/leg/2","cafe5783532f815c","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"```js\n{\"count\": 1}\n```"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.001841}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"```js\n{\"count\": 1}\n```","seq":34,"at":1798898888.4419274,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":2,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.001841,"seq":35,"at":1798898888.441986,"node":"clerk","path":"clerk"},{"type":"leg_retry","leg":2,"model":"scripted","error":"That answer does not fit the schema: it is not JSON (JSON is malformed: invalid character (byte 0)).","wait":0,"seq":36,"at":1798898888.4420652,"node":"clerk","path":"clerk"},{"type":"leg_start","leg":3,"model":"scripted","seq":37,"at":1798898888.4420972,"node":"clerk","path":"clerk"}]' AS BLOB));
INSERT INTO "journal" VALUES('0e2d0036c4128ed4',2,CAST('[["clerk/leg/3","277f4ef2e0eff8f7","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"{\"count\": 2}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.001152}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"{\"count\": 2}","seq":38,"at":1798898888.4431949,"node":"clerk","path":"clerk"},{"type":"leg_end","leg":3,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.001152,"seq":39,"at":1798898888.4432487,"node":"clerk","path":"clerk"},{"type":"node_end","status":"done","text":"{\"count\": 2}","seconds":0.025815521001277375,"usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"seq":40,"at":1798898888.4433951,"node":"clerk","path":"clerk"},{"type":"node_start","node_type":"approval","label":"gate","seq":41,"at":1798898888.4434562,"node":"gate","path":"gate"},{"type":"approval_request","approval":{"id":"e9d5067652b3","node":"gate","path":"gate","kind":"review","tool":null,"arguments":{"text":"{\"count\": 2}"},"effects":[],"preview":null,"basis":null,"scopes":["call"],"narrowing":null},"seq":42,"at":1798898888.4434829,"node":"gate","path":"gate"}]' AS BLOB));
INSERT INTO "journal" VALUES('0e2d0036c4128ed4',3,CAST('[]' AS BLOB),CAST('[{"type":"node_end","status":"waiting","text":"","seconds":0.000226203001147951,"seq":43,"at":1798898888.4436784,"node":"gate","path":"gate"},{"type":"run_end","status":"waiting","text":"","usage":{"input_tokens":30,"output_tokens":15,"cost_usd":0.00006},"approvals":[{"id":"e9d5067652b3","node":"gate","path":"gate","kind":"review","tool":null,"arguments":{"text":"{\"count\": 2}"},"effects":[],"preview":null,"basis":null,"scopes":["call"],"narrowing":null}],"seq":44,"at":1798898888.4437277}]' AS BLOB));
INSERT INTO "journal" VALUES('50ce33505614c576',0,CAST('[["marta/context/memories","a3382767cbd236fa","done","- Ann likes tea. (id m2400ae)"],["marta/context/revision","7376b2cbfa0ad26e","done","Be brief."],["marta/context/history","7376b2cbfa0ad26e","done",[]]]' AS BLOB),CAST('[{"type":"run_start","run":"50ce33505614c576","message":"I am Bob.","seq":1,"at":1798898889.0452092},{"type":"node_start","node_type":"input","label":"ask","seq":2,"at":1798898889.045269,"node":"ask","path":"ask"},{"type":"node_end","status":"done","text":"I am Bob.","seconds":0.000048631000026944093,"seq":3,"at":1798898889.045311,"node":"ask","path":"ask"},{"type":"node_start","node_type":"agent","label":"marta","final":true,"model":"scripted","lane":"in-process","input":"I am Bob.","seq":4,"at":1798898889.0455363,"node":"marta","path":"marta"},{"type":"agentic_start","tools":["memory_save","memory_recall","memory_forget","self_prompt"],"max_steps":50,"seq":5,"at":1798898889.0634217,"node":"marta","path":"marta"},{"type":"leg_start","leg":1,"model":"scripted","seq":6,"at":1798898889.063521,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('50ce33505614c576',1,CAST('[["marta/leg/1","f6bc0e1ca4c81426","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"tool_call","id":"call_5","name":"self_prompt","arguments":"{\"prompt\": \"Be brief and kind.\"}"}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.009873}],["marta/tool/1/1","","started",null]]' AS BLOB),CAST('[{"type":"leg_end","leg":1,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.009873,"calls":1,"seq":7,"at":1798898889.0733469,"node":"marta","path":"marta"},{"type":"agentic_step","step":1,"seq":8,"at":1798898889.0734286,"node":"marta","path":"marta"},{"type":"tool_start","call":"marta/tool/1/1","tool":"self_prompt","arguments":{"prompt":"Be brief and kind."},"seq":9,"at":1798898889.0734887,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('50ce33505614c576',2,CAST('[["marta/tool/1/1","2e54f5a7bf6e3bc2","done",{"text":"Saved as revision 2.","seconds":0.000667}]]' AS BLOB),CAST('[{"type":"memory_update","action":"revise","id":"2","text":"Be brief and kind.","seq":10,"at":1798898889.0743973,"node":"marta","path":"marta"},{"type":"tool_end","call":"marta/tool/1/1","tool":"self_prompt","arguments":{"prompt":"Be brief and kind."},"seconds":0.000667,"result":"Saved as revision 2.","seq":11,"at":1798898889.0745058,"node":"marta","path":"marta"},{"type":"leg_start","leg":2,"model":"scripted","seq":12,"at":1798898889.0746331,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('c8a0a3f8b11df57a',0,CAST('[["marta/context/memories","a3382767cbd236fa","done",""],["marta/context/revision","7376b2cbfa0ad26e","done",""]]' AS BLOB),CAST('[{"type":"run_start","run":"c8a0a3f8b11df57a","message":"Hello.","seq":1,"at":1798898891.3919904},{"type":"node_start","node_type":"input","label":"ask","seq":2,"at":1798898891.392054,"node":"ask","path":"ask"},{"type":"node_end","status":"done","text":"Hello.","seconds":0.000028854001357103698,"seq":3,"at":1798898891.3920763,"node":"ask","path":"ask"},{"type":"node_start","node_type":"agent","label":"marta","final":true,"model":"scripted","lane":"in-process","input":"Hello.","seq":4,"at":1798898891.3921552,"node":"marta","path":"marta"},{"type":"agentic_start","tools":["memory_save","memory_recall","memory_forget","self_prompt"],"max_steps":50,"seq":5,"at":1798898891.3925295,"node":"marta","path":"marta"},{"type":"leg_start","leg":1,"model":"scripted","seq":6,"at":1798898891.3929949,"node":"marta","path":"marta"}]' AS BLOB));
INSERT INTO "journal" VALUES('c8a0a3f8b11df57a',1,CAST('[["marta/leg/1","622be158767942da","done",{"reply":{"message":{"role":"assistant","parts":[{"type":"text","text":"Good evening."}]},"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"model":"scripted"},"seconds":0.173309}]]' AS BLOB),CAST('[{"type":"delta","kind":"message","text":"Good evening.","seq":7,"at":1798898891.5652142,"node":"marta","path":"marta"},{"type":"leg_end","leg":1,"model":"scripted","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seconds":0.173309,"seq":8,"at":1798898891.5658698,"node":"marta","path":"marta"},{"type":"node_end","status":"done","text":"Good evening.","seconds":0.1738809879989276,"usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seq":9,"at":1798898891.565995,"node":"marta","path":"marta"},{"type":"run_end","status":"done","text":"Good evening.","usage":{"input_tokens":10,"output_tokens":5,"cost_usd":0.00002},"seq":10,"at":1798898891.5660288}]' AS BLOB));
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
INSERT INTO "memories" VALUES('/flows/inn.yaml','marta','','m2400ae','Ann likes tea.',3,1.798898885624199152e+09,NULL);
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
INSERT INTO "revisions" VALUES('/flows/inn.yaml','marta','',1,'Be brief.','d32e3699125df6f0',1.79889888624198985103e+09,0);
INSERT INTO "revisions" VALUES('/flows/inn.yaml','marta','',2,'Be brief and kind.','50ce33505614c576',1.79889888907414603235e+09,1);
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
INSERT INTO "runs" VALUES('d32e3699125df6f0','/flows/inn.yaml','Inn','98b5917c7ed2b570039fca52b8db9cff','I am Ann.','done',NULL,1.79889888560461616521e+09,1.79889888625019979473e+09,30,15,6.0e-05,NULL,CAST('{"message":"I am Ann.","lane":"in-process","session":"ann","timezone":"UTC","started":1798898885.553234}' AS BLOB),NULL);
INSERT INTO "runs" VALUES('004c1cfc2d55b311','/flows/order.yaml','Order','b1df044f74ad62dd5dc3d88d36a193a4','6" nails','done',NULL,1.79889888680602669712e+09,1.79889888740218639373e+09,30,15,6.0e-05,NULL,CAST('{"message":"6\" nails","lane":"in-process","timezone":"UTC","attachments":[{"type":"attachment","media_type":"text/plain","data":"QnkgRnJpZGF5Lgo=","name":"note.txt"}],"started":1798898886.7685168}' AS BLOB),NULL);
INSERT INTO "runs" VALUES('0e2d0036c4128ed4','/flows/order.yaml','Order','b1df044f74ad62dd5dc3d88d36a193a4','6" nails','waiting',NULL,1.7988988884149081707e+09,1.79889888844372773171e+09,30,15,6.0e-05,NULL,CAST('{"message":"6\" nails","lane":"in-process","timezone":"UTC","attachments":[{"type":"attachment","media_type":"text/plain","data":"QnkgRnJpZGF5Lgo=","name":"note.txt"}],"started":1798898888.368369}' AS BLOB),NULL);
INSERT INTO "runs" VALUES('50ce33505614c576','/flows/inn.yaml','Inn','98b5917c7ed2b570039fca52b8db9cff','I am Bob.','running',NULL,1.79889888904396986956e+09,NULL,0,0,NULL,'4389-ba3f57e58a14/0',CAST('{"message":"I am Bob.","lane":"in-process","session":"bob","timezone":"UTC","started":1798898889.0083382}' AS BLOB),NULL);
INSERT INTO "runs" VALUES('c8a0a3f8b11df57a','/flows/inn.yaml','Inn','98b5917c7ed2b570039fca52b8db9cff','Hello.','done',NULL,1.79889889139115786553e+09,1.79889889156602883341e+09,10,5,2.0e-05,NULL,CAST('{"message":"Hello.","lane":"in-process","account":"ann","identity":"inn","served":true,"timezone":"UTC","started":1798898891.3908021}' AS BLOB),NULL);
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
INSERT INTO "served_runs" VALUES('c8a0a3f8b11df57a','ann','ann','inn',NULL,1.79889889139106464387e+09,NULL,NULL,0,0);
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
INSERT INTO "turns" VALUES('d32e3699125df6f0/marta','/flows/inn.yaml','marta','','ann',1,'d32e3699125df6f0',1.79889888624606108669e+09,CAST('[{"role":"user","parts":[{"type":"text","text":"I am Ann."}]},{"role":"assistant","parts":[{"type":"text","text":"Welcome, Ann."}]}]' AS BLOB));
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
