package plan_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
)

func TestSameTagsAreTheSameTypedOrInJSON(t *testing.T) {
	const text = `["region",["staging","production"]]`
	typed := plan.ParseSameTags(" region,, staging | production ")
	var decoded []plan.SameTag
	if err := json.Unmarshal([]byte(text), &decoded); err != nil || !reflect.DeepEqual(decoded, typed) {
		t.Errorf("decoded %#v (%v), typed %#v", decoded, err, typed)
	}
	if encoded, err := json.Marshal(typed); err != nil || string(encoded) != text {
		t.Errorf("got %s, %v", encoded, err)
	}
}
