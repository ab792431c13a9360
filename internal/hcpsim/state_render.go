package hcpsim

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
)

const (
	builtinProvider = `provider["terraform.io/builtin/terraform"]`
	tfeProvider     = `provider["registry.terraform.io/hashicorp/tfe"]`
	publicHost      = "app.terraform.io"
)

// Like real states, these hold secrets: the workspace's own, its producers' outputs and tokens written in a config.
const (
	stateHead       = `{"version":4,"terraform_version":"` + terraformVersion + `","serial":%d,"lineage":"%s","outputs":%s,"resources":[`
	producerOutputs = `{"value":{"id":"res-%[1]s","password":"` + Canary + `-output-%[1]s"},` +
		`"type":["object",{"id":"string","password":"string"}]}`
	remoteStateInstance = `{"schema_version":0,"attributes":{"backend":"remote","config":{"value":{` +
		`%s"organization":%s,"token":"` + Canary + `-token","workspaces":{"name":%s}},"type":["object",{` +
		`%s"organization":"string","token":"string","workspaces":["object",{"name":"string"}]}]},` +
		`"defaults":null,"outputs":%s,"workspace":null},"sensitive_attributes":[]}`
	outputsInstance = `{"schema_version":0,"attributes":{"id":%s,` +
		`"nonsensitive_values":{"value":{"id":"res-%s"},"type":["object",{"id":"string"}]},` +
		`"organization":%s,"values":%s,"workspace":%s},"sensitive_attributes":[[{"type":"get_attr","value":"values"}]]}`
	passwordInstance = `{"schema_version":3,"attributes":{"id":"none","length":32,"result":"` + Canary + `-resource-%s"},` +
		`"sensitive_attributes":[[{"type":"get_attr","value":"result"}]]}`
	workspaceInstance = `{"index_key":%s,"schema_version":1,"attributes":{"global_remote_state":%t,"id":"%s","name":%[1]s,` +
		`"remote_state_consumer_ids":%[4]s},"sensitive_attributes":[]}`
	settingsInstance = `{"index_key":%s,"schema_version":1,"attributes":{"agent_pool_id":null,"assessments_enabled":false,` +
		`"auto_apply":false,"description":null,"effective_tags":{},"execution_mode":"remote","global_remote_state":%t,` +
		`"id":"%s","overwrites":[{"agent_pool":false,"execution_mode":false}],"project_remote_state":%t,` +
		`"remote_state_consumer_ids":%s,"tags":{},"workspace_id":"%[3]s"},"sensitive_attributes":[]}`
)

// content returns the state file. It is written anew each time, so that a large estate holds none in memory.
func (v *stateVersion) content(host string) []byte {
	if v.raw != nil {
		return v.raw
	}
	var b bytes.Buffer
	secret := digest(v.workspace.id)
	fmt.Fprintf(&b, stateHead, v.serial, lineage(v.workspace.id), encode(v.outputsInState()))
	for i, r := range v.resources() {
		if i > 0 {
			b.WriteByte(',')
		}
		writeResource(&b, "", "managed", r.Type, r.Name, r.Provider, fmt.Sprintf(passwordInstance, secret))
	}
	for _, r := range v.reads {
		b.WriteByte(',')
		r.Organization, r.Host = cmp.Or(r.Organization, v.workspace.org.name), cmp.Or(r.Host, host)
		r.write(&b)
	}
	if len(v.creates) > 0 {
		b.WriteByte(',')
		instances := each(v.creates, func(o owned) string {
			return fmt.Sprintf(workspaceInstance, encode(o.name), o.sharing == Global, o.id, encode(o.consumerIDs))
		})
		writeResource(&b, "", "managed", "tfe_workspace", "this", tfeProvider, strings.Join(instances, ","))
	}
	if len(v.owns) > 0 {
		b.WriteByte(',')
		instances := each(v.owns, func(o owned) string {
			return fmt.Sprintf(settingsInstance, encode(o.name), o.sharing == Global, o.id, o.sharing == InProject, encode(o.consumerIDs))
		})
		writeResource(&b, "", "managed", "tfe_workspace_settings", "this", tfeProvider, strings.Join(instances, ","))
	}
	b.WriteString(`],"check_results":null}` + "\n")
	return b.Bytes()
}

func (r Read) write(b *bytes.Buffer) {
	secret := digest(r.Organization, r.Workspace)
	org, name, outputs := encode(r.Organization), encode(r.Workspace), fmt.Sprintf(producerOutputs, secret)
	if r.Outputs {
		instance := fmt.Sprintf(outputsInstance, encode(r.Organization+"-"+r.Workspace), secret, org, outputs, name)
		writeResource(b, r.Module, "data", "tfe_outputs", r.Name, tfeProvider, instance)
		return
	}
	// A config holds only what its author wrote, and few write the default host.
	host, hostType := "", ""
	if r.Host != publicHost {
		host, hostType = fmt.Sprintf(`"hostname":%s,`, encode(r.Host)), `"hostname":"string",`
	}
	instance := fmt.Sprintf(remoteStateInstance, host, org, name, hostType, outputs)
	writeResource(b, r.Module, "data", "terraform_remote_state", r.Name, builtinProvider, instance)
}

func writeResource(b *bytes.Buffer, module, mode, kind, name, provider, instances string) {
	b.WriteByte('{')
	if module != "" {
		fmt.Fprintf(b, `"module":%s,`, encode(module))
	}
	fmt.Fprintf(b, `"mode":"%s","type":"%s","name":%s,"provider":%q,"instances":[%s]}`, mode, kind, encode(name), provider, instances)
}

func blockName(workspace string) string {
	return strings.ReplaceAll(strings.ToLower(workspace), "-", "_")
}

func lineage(id string) string {
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
