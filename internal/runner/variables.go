package runner

import "github.com/playhead/playhead/internal/provider"

// keepVariables notes the harmless variables that the agent has. A replay gets
// those of its recording that are not set now.
func (r *run) keepVariables() {
	kept := map[string]string{}
	for _, name := range provider.SettingVars() {
		if r.Recording != nil && r.launch.Own[name] == "" {
			if value := r.Recording.Wiring.Variables[name]; provider.IsSettingValue(name, value) {
				r.launch.Own[name], r.launch.Env[name] = value, value
			}
		}
		if value := r.launch.Own[name]; provider.IsSettingValue(name, value) {
			kept[name] = value
		}
	}
	r.record.Wiring.Variables = kept
}
