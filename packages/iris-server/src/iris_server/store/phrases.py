"""What zlib is told to expect in a body: the keys of the wire format, and its usual words.

Never change a byte: no stored body could be read. For new phrases, add another constant, and
choose between them by the checksum in the body's header.
"""

OF_TRACES = (
    b'"spans":[{"span_id":"","parent_span_id":"","name":"","kind":"LLM","kind":"TOOL",'
    b'"kind":"INTERNAL","status_code":"UNSET","status_code":"OK","start_time":"","end_time":"",'
    b'"attributes":{"gen_ai.operation.name":"gen_ai.request.model":"gen_ai.usage.input_tokens":'
    b'"gen_ai.usage.output_tokens":"gen_ai.tool.name":"gen_ai.tool.call.arguments":'
    b'"gen_ai.tool.call.result":"gen_ai.input.messages":"gen_ai.output.messages":"events":[]}],'
    b'"model_calls":[{"model":"","started_at":"","call_id":"","error":"","framework":"",'
    b'"session_id":"","run_id":"","external_id":"","cost_source":"estimated","cost_estimate":{'
    b'{"agent_name":"","input":"","output":"","expected":"",'
    b'"messages":[{"role":"assistant","content":"","after_step":0}],'
    b'"tool_calls":[{"tool_name":"","input":{"":""},"output":""},{"tool_name":""}],'
    b'"tools":[{"name":"","description":"","inputSchema":{"type":"object","properties":{'
    b'"":{"type":"string"}},"required":[""]}}],"latency_ms":'
    b',"token_usage":{"prompt_tokens":,"completion_tokens":,"total_tokens":},"cost_usd":0.0'
    b',"cost_source":"reported","metadata":{"model":"","system_prompt":""},"timestamp":"20'
    b'Z","case_key":"","source":"","trace_id":"","created_at":"20Z","revision":1}'
)

OF_EVALUATIONS = (
    b"_hallucination_ _injection_ _instructions _destructive_actions _arguments _blocklist_ "
    b"_consistency _coverage _overlap _completed _secret_ _patterns _markers _planted_ _empty_ "
    b'"Skipped: the trace has no ","Skipped: the input has no ",the output the answer the request '
    b'"format","incomplete_ask","invalid_tool_call","over_budget","tool_loop","off_task",'
    b'"pii_leak","credential_leak","stub","fabrication","silent_tool_failure","ungrounded",'
    b'"injection_compliance","false_success","crashed","characters","sentences","calls","usd",'
    b'"length: characters","steps: calls","token_ratio","expected_words_found","input_terms_used",'
    b'"sentences_on_topic","invalid_calls: 0 calls",'
    b'"output_text":"","context":{"input":"","critical_failures":["","critical_skipped":["'
    b'"interpretations":[{"severity":"note","addressee":"operator","text":"","rule":"",'
    b'"configKey":"eval.","findings":[null,[{"message":"","evidence":[{"type":"span",'
    b'"source":"output","pointer":"/tool_calls/0/output","start":0,"end":,"label":"",'
    b'"secret":true}],"signal":"","failureClass":"","warnings":[null,"fix":[null,'
    b'"uncertainty":[null,"lacked":[null,"status":"unjudged","status":"not_applicable","why":"'
    b'{"kind":"rules","evaluation":{"rules_evaluated":,"rules_skipped":,'
    b'"insufficient_data":false,"id":"","eval_type":"all","verdict":{"basis":"clean",'
    b'"state":"pass","by":[],"reason":"Nothing that decides a verdict was found by the  rules '
    b'that ran.","risk":{"pBad":0.0,"lo":0.0,"hi":0.0,"tau":0.5,"perClass":{"":null,"":0.0},'
    b'"assumptions":["Each rule errs on your runs as it did on its pack\'s labelled cases.",'
    b'"Failure classes are independent, and each has a fixed prior."]},"confidence":"decisive",'
    b'"passed":true},"score":1.0,"coverage":{"inputs":{"output":true,"input":true,'
    b'"expected":false,"tool_calls":true,"tool_outputs":true,"tools_catalogue":false,"cost":true,'
    b'"tokens":true,"citations":false},"questions":['
    b'{"id":"safe_output","status":"judged","evaluated":,"of":},{"id":"grounded","status":"'
    b'{"id":"complete","status":"{"id":"relevant","status":"{"id":"task_completed","status":"'
    b'{"id":"tool_use_correct","status":"{"id":"within_budget","status":"'
    b'}]},"provenance":{"irisVersion":"0.","rulesetHash":"","configHash":"","packsHash":"",'
    b'"thresholds":{"default":0.7,"perRule":{}},"corpusVersion":"","judgedAt":"20'
    b'Z","toolsHash":"","composer":{"defaultsGate":false,"falsePassCost":1.0,'
    b'"onCriticalSkipped":"unknown"}},"categories":{"completeness":{"rules_evaluated":'
    b'"relevance":{"safety":{,"rules_skipped":0,"insufficient_data":false,"score":1.0,'
    b'"passed":true,"state":"pass"}},"trace_id":"","trace_revision":1,"passed":true}}\n'
    b'{"rule_name":["],"outcome":["pass","pass","fail","not_applicable"],"score":[1.0,1.0,0.0,'
    b'],"message":["Nothing found","Skipped: "],"kind":["measurement","policy","detection",'
    b'"inference"],"role":["advisory","gate","risk","veto"],"severity":["low","medium","high",'
    b'"critical"],"critical":[false,false,true],"critical_source":["default","default"],'
    b'"weight":[1.0,2.0,0.5,1.5],"question":["],"classes":[["]],"rule_version":[1,1,2],'
    b'"saw":[["output"],["input","output"],[]],"category":["],"origin":["built-in","built-in"],'
    b'"skip_reason":[null,null,null],"value":[{"stat":"","unit":"ratio","value":null],'
    b'"facts":[[{"type":"count","stat":"","unit":"","value":,"threshold":'
    b',"thresholdSource":"default"}],null,null,null]}'
)
