package tfcode

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func functionName(x *hclsyntax.FunctionCallExpr) string { return strings.TrimPrefix(x.Name, "core::") }

// errArgument is never shown: a failed call is reported by its position.
var errArgument = errors.New("unsuitable argument")

var anyList = cty.List(cty.DynamicPseudoType)

// functions holds Terraform's functions that depend on their arguments alone. Any other gives an unknown.
var functions = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc, "max": stdlib.MaxFunc,
	"min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc,

	"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc,
	"join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc,
	"split": stdlib.SplitFunc, "strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc,
	"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc,
	"trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc, "formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc,
	"startswith": textTest(strings.HasPrefix), "endswith": textTest(strings.HasSuffix), "strcontains": textTest(strings.Contains),
	"basename": textMap(path.Base), "dirname": textMap(path.Dir), "urlencode": textMap(url.QueryEscape),
	"replace": define(replace, cty.String, cty.String, cty.String),

	"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
	"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": define(distinct, anyList), "element": stdlib.ElementFunc,
	"flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "merge": stdlib.MergeFunc, "range": stdlib.RangeFunc,
	"reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc, "setproduct": stdlib.SetProductFunc,
	"setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc,
	"values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	"length": define(length, cty.DynamicPseudoType), "one": define(one, cty.DynamicPseudoType),
	"index": define(indexOf, cty.DynamicPseudoType, cty.DynamicPseudoType), "sum": define(sum, cty.List(cty.Number)),
	"alltrue": quantifier(false), "anytrue": quantifier(true), "transpose": define(transpose, cty.Map(cty.List(cty.String))),
	"matchkeys": define(matchKeys, anyList, anyList, anyList),
	"coalesce":  variadic(coalesce),

	"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tomap":     stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"sensitive": stdlib.MakeToFunc(cty.DynamicPseudoType), "nonsensitive": stdlib.MakeToFunc(cty.DynamicPseudoType),

	"csvdecode": stdlib.CSVDecodeFunc, "jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
	"yamldecode": yaml.YAMLDecodeFunc, "yamlencode": yaml.YAMLEncodeFunc, "base64decode": define(base64Decode, cty.String),
	"base64encode": textMap(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }),
	"md5":          digest(md5.New, hex.EncodeToString), "sha1": digest(sha1.New, hex.EncodeToString),
	"sha256": digest(sha256.New, hex.EncodeToString), "base64sha256": digest(sha256.New, base64.StdEncoding.EncodeToString),
	"sha512": digest(sha512.New, hex.EncodeToString), "base64sha512": digest(sha512.New, base64.StdEncoding.EncodeToString),
	"timecmp": define(compareTimes, cty.String, cty.String),
}

// Functions lists the names of all functions that a scan evaluates.
func Functions() []string {
	return slices.Concat(slices.Collect(maps.Keys(functions)), slices.Collect(maps.Keys(fileFunctions)), []string{"try", "can", "lookup", "convert", "templatestring"})
}

type implementation func(args []cty.Value) (cty.Value, error)

func (f implementation) spec() *function.Spec {
	return &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f(args) },
	}
}

// define makes a function whose arguments are known and not null, although their elements may be either.
func define(f implementation, params ...cty.Type) function.Function {
	spec := f.spec()
	for _, t := range params {
		spec.Params = append(spec.Params, function.Parameter{Type: t})
	}
	return function.New(spec)
}

func variadic(f implementation) function.Function {
	spec := f.spec()
	spec.VarParam = &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true}
	return function.New(spec)
}

func textMap(f func(string) string) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) { return cty.StringVal(f(args[0].AsString())), nil }, cty.String)
}

func textTest(f func(a, b string) bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(f(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

func digest(newHash func() hash.Hash, encode func([]byte) string) function.Function {
	return textMap(func(s string) string {
		h := newHash()
		h.Write([]byte(s))
		return encode(h.Sum(nil))
	})
}

func compareTimes(args []cty.Value) (cty.Value, error) {
	a, errA := time.Parse(time.RFC3339, args[0].AsString())
	b, errB := time.Parse(time.RFC3339, args[1].AsString())
	return cty.NumberIntVal(int64(a.Compare(b))), errors.Join(errA, errB)
}

func base64Decode(args []cty.Value) (cty.Value, error) {
	decoded, err := base64.StdEncoding.DecodeString(args[0].AsString())
	if err != nil || !utf8.Valid(decoded) {
		return cty.NilVal, errArgument
	}
	return cty.StringVal(string(decoded)), nil
}

func replace(args []cty.Value) (cty.Value, error) {
	if old := args[1].AsString(); len(old) > 1 && strings.HasPrefix(old, "/") && strings.HasSuffix(old, "/") {
		return stdlib.RegexReplace(args[0], cty.StringVal(old[1:len(old)-1]), args[2])
	}
	return stdlib.Replace(args[0], args[1], args[2])
}

// coalesce, unlike the library's, also passes over empty strings.
func coalesce(args []cty.Value) (cty.Value, error) {
	types := make([]cty.Type, len(args))
	for i, v := range args {
		types[i] = v.Type()
	}
	common, _ := convert.UnifyUnsafe(types)
	for _, v := range args {
		if common != cty.NilType && !v.IsNull() && !v.RawEquals(cty.StringVal("")) {
			return convert.Convert(v, common)
		}
	}
	return cty.NilVal, errArgument
}
